import { Module } from '@nestjs/common';
import { Adapters } from './adapters/adapters.ts';
import { Admission } from './backends/admission.ts';
import { BackendCaller } from './backends/backend-caller.ts';
import { Backends } from './backends/backends.ts';
import { HealthProbes } from './backends/health-probes.ts';
import { BuiltIns } from './built-in/built-ins.ts';
import { RequestTools } from './built-in/request-tools.ts';
import { ExecuteHandler } from './calls/execute.handler.ts';
import { Invoker } from './calls/invoker.ts';
import { Publisher } from './calls/publisher.ts';
import { DueCalls } from './follow-ups/due-calls.ts';
import { ReportsHandler } from './follow-ups/reports.handler.ts';
import { LedgerStore } from './ledger/ledger.store.ts';
import { Ledger } from './ledger/ledger.ts';
import { LedgerRetention } from './ledger/retention.ts';
import { ClaimedCalls } from './writes/claimed-calls.ts';
import { ResourceQueues } from './writes/resource-queues.ts';

export { MOCK_BACKENDS } from './adapters/adapters.ts';
export { ledgerSchema } from './ledger/ledger.schema.ts';

@Module({
  controllers: [ExecuteHandler, ReportsHandler],
  providers: [
    Adapters,
    Admission,
    BackendCaller,
    Backends,
    BuiltIns,
    ClaimedCalls,
    DueCalls,
    HealthProbes,
    Invoker,
    Ledger,
    LedgerRetention,
    LedgerStore,
    Publisher,
    RequestTools,
    ResourceQueues,
  ],
})
export class ExecutorModule {}
