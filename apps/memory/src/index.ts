import { defineService } from '@reach/service';
import { memories } from './memories/index.ts';
import { privacy } from './privacy/index.ts';
import { recall } from './recall/index.ts';
import { sessions } from './sessions/index.ts';
import { storage } from './storage/index.ts';

export * from './evaluation/evaluate.ts';

class MemoryModule {}

export const memory = defineService(MemoryModule, [memories, privacy, recall, sessions, storage]);
