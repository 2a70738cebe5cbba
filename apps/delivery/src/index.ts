import { defineService } from '@reach/service';

class DeliveryModule {}

export const delivery = defineService(DeliveryModule, []);
