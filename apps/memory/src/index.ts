import { defineService } from '@reach/service';

class MemoryModule {}

export const memory = defineService(MemoryModule, []);
