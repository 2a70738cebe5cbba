import type { Feature } from '@reach/service';
import { deliverySchema } from './delivery.schema.ts';
import { DigestsStore } from './digests.store.ts';
import { MessagesStore } from './messages.store.ts';
import { Retention } from './retention.ts';

export const messages: Feature = { providers: [MessagesStore, DigestsStore, Retention], schemas: [deliverySchema] };
