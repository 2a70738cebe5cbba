import { Module } from '@nestjs/common';
import { CallbacksController } from './operations/callbacks.controller.ts';
import { SwitchesController } from './operations/switches.controller.ts';
import { UnresolvedController } from './operations/unresolved.controller.ts';
import { UnresolvedStore } from './operations/unresolved.store.ts';
import { HandOvers } from './requests/hand-overs.ts';
import { PendingStore } from './requests/pending.store.ts';
import { RequestDesk } from './requests/request-desk.ts';
import { RequestsController } from './requests/requests.controller.ts';
import { Watches } from './requests/watches.ts';

export { ProblemFilter } from './http/problem.filter.ts';
export { createHttpAdapter } from './http/server.ts';
export { pendingSchema } from './requests/pending.store.ts';

@Module({
  controllers: [RequestsController, SwitchesController, UnresolvedController, CallbacksController],
  providers: [HandOvers, PendingStore, RequestDesk, UnresolvedStore, Watches],
})
export class GatewayModule {}
