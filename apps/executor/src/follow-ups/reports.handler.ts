import { Controller } from '@nestjs/common';
import { On } from '@reach/bus';
import { Catalog } from '@reach/catalog';
import {
  type DecidedCall,
  type EventData,
  type Outcome,
  parseStored,
  reachError,
  ResolveUnknown,
  TaskCallback,
} from '@reach/contracts';
import { Backends } from '../backends/backends.ts';
import type { Task } from '../ledger/ledger-row.ts';
import { LedgerStore } from '../ledger/ledger.store.ts';
import { Ledger } from '../ledger/ledger.ts';
import { taskOutcome, variablesFor } from './follow-up.rules.ts';

const HAD_NO_EFFECT = reachError('backend_error', 'An operator found that the write had no effect.', {
  retryable: true,
});

/** News of a call from outside. It is stored on the call's row, and the poller acts on it. */
@Controller()
export class ReportsHandler {
  constructor(
    private readonly backends: Backends,
    private readonly catalog: Catalog,
    private readonly ledger: Ledger,
    private readonly store: LedgerStore,
  ) {}

  @On(ResolveUnknown)
  resolve({ key, status, operator, note }: EventData<typeof ResolveUnknown>): Promise<void> {
    const outcome: Outcome = status === 'succeeded' ? { status } : { status, error: HAD_NO_EFFECT };
    return this.ledger.report(key, { by: 'operator', operator, note, outcome });
  }

  @On(TaskCallback)
  async callback({ key, body }: EventData<typeof TaskCallback>): Promise<void> {
    const row = await this.store.callOf(key);
    const call = row?.call ? parseStored<DecidedCall>(row.call) : undefined;
    if (!call || !('grant' in call)) return;
    // A quick backend can call back before its first answer is recorded, and there is no task yet.
    const task = row?.task ? parseStored<Task>(row.task) : undefined;
    const tool = (await this.catalog.of(call)).tool(call.tool);
    const told = await this.backends.withoutSecrets(tool, call.caller, body);
    const outcome = taskOutcome(tool, variablesFor(call, task && 'started' in task ? task.started : null, told));
    if (outcome) await this.ledger.report(key, { by: 'late_answer', outcome });
  }
}
