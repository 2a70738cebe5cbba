import { defineService } from '@reach/service';
import { callbacks } from './callbacks/index.ts';
import { intake } from './intake/index.ts';
import { messages } from './messages/index.ts';
import { privacy } from './privacy/index.ts';
import { receipts } from './receipts/index.ts';
import { reports } from './reports/index.ts';
import { sending } from './sending/index.ts';

class DeliveryModule {}

export const delivery = defineService(DeliveryModule, [
  callbacks,
  intake,
  messages,
  privacy,
  receipts,
  reports,
  sending,
]);
