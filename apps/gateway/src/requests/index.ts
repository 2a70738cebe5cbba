import type { Feature } from '@reach/service';
import { EventsController } from './events.controller.ts';
import { HandOvers } from './hand-overs.ts';
import { openFlowsSchema, OpenFlowsStore } from './open-flows.store.ts';
import { OpenFlows } from './open-flows.ts';
import { pendingSchema, PendingStore } from './pending.store.ts';
import { RequestDesk } from './request-desk.ts';
import { RequestsController } from './requests.controller.ts';
import { Watches } from './watches.ts';

export const requests: Feature = {
  controllers: [EventsController, RequestsController],
  providers: [HandOvers, OpenFlows, OpenFlowsStore, PendingStore, RequestDesk, Watches],
  schemas: [pendingSchema, openFlowsSchema],
};
