import { Controller } from '@nestjs/common';
import { Bus, On } from '@reach/bus';
import { CANCEL, GET_RESULT } from '@reach/catalog';
import {
  type AcceptedRequest,
  CancelApproval,
  CancelRun,
  ReserveId,
  type EventData,
  eventData,
  type GrantedCall,
  type Json,
  type JsonObject,
  MarkUnseen,
  type Outcome,
  parseStored,
  reachError,
  requestKey,
  WithdrawCall,
} from '@reach/contracts';
import { Lifecycle } from '@reach/runtime';
import { isOwnState, RequestStates } from '@reach/status';
import type { Trace } from '@reach/telemetry';
import { Ledger } from '../ledger/ledger.ts';

const NOT_FOUND: Outcome = {
  status: 'failed',
  error: reachError(
    'not_found',
    'You have no request with this id. One sent over Kafka is known once its turn has come.',
  ),
};

const STATUS_AFTER = {
  pending: 'awaiting_approval',
  approved: 'running',
  denied: 'rejected',
  expired: 'rejected',
  cancelled: 'cancelled',
};

const succeeded = (output: Json): Outcome => ({ status: 'succeeded', output });
const dataOf = (event: string) => parseStored<JsonObject>(eventData(event));

/** The tools with which a caller follows or withdraws its own requests. */
@Controller()
export class RequestToolsHandler {
  constructor(
    private readonly bus: Bus,
    private readonly states: RequestStates,
    private readonly ledger: Ledger,
    private readonly lifecycle: Lifecycle,
  ) {}

  @On(GET_RESULT)
  async getResult({ caller, arguments: args }: GrantedCall): Promise<Outcome> {
    const id = args.request_id as string;
    const state = await this.lifecycle.persist(() => this.states.find(requestKey({ caller, id })));
    if (!isOwnState(state, caller)) return NOT_FOUND;
    const { event, resolution } = state;
    if (state.settled) await this.ledger.setUnseen(requestKey({ caller, id }), false);
    return succeeded({
      ...(event ? dataOf(event) : { request_id: id, status: 'running' }),
      ...(resolution && { resolution: dataOf(resolution) }),
    });
  }

  @On(CANCEL)
  async cancel({ caller, arguments: args }: GrantedCall, trace: Trace): Promise<Outcome> {
    const id = args.request_id as string;
    const { status } = await this.withdraw({ caller, id }, trace);
    return status ? succeeded({ request_id: id, cancelled: status === 'cancelled', status }) : NOT_FOUND;
  }

  @On(MarkUnseen)
  markUnseen(request: EventData<typeof MarkUnseen>): Promise<void> {
    return this.ledger.setUnseen(requestKey(request), true);
  }

  @On(ReserveId)
  reserve(request: AcceptedRequest) {
    return this.ledger.reserve(request);
  }

  @On(WithdrawCall)
  async withdraw({ caller, id }: EventData<typeof WithdrawCall>, trace: Trace): Promise<{ status?: string }> {
    const key = requestKey({ caller, id });
    const state = await this.lifecycle.persist(() => this.states.find(key));
    const row = state && !isOwnState(state, caller) ? undefined : await this.ledger.withdraw(caller, id);
    if (!isOwnState(row, caller)) return {};
    if (row.state === 'run') return { status: (await this.bus.ask(CancelRun, { caller, id }, trace)) ?? 'running' };
    if (row.state !== 'held') return { status: row.state === 'withdrawn' ? 'cancelled' : (row.status ?? 'running') };
    // An approver may be deciding at this moment, so the cancellation goes through the approval's compare-and-set.
    const held = await this.ledger.heldCall(key);
    if (!held) return { status: (await this.ledger.withdraw(caller, id))?.status ?? 'running' };
    return { status: STATUS_AFTER[await this.bus.ask(CancelApproval, held, trace)] };
  }
}
