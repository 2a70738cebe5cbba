import { Controller } from '@nestjs/common';
import { On } from '@reach/bus';
import { CANCEL, GET_RESULT } from '@reach/catalog';
import {
  eventData,
  type GrantedCall,
  type Json,
  type JsonObject,
  type Outcome,
  parseStored,
  reachError,
  requestKey,
} from '@reach/contracts';
import { Lifecycle } from '@reach/runtime';
import { isOwnState, RequestStates } from '@reach/status';
import { Ledger } from '../ledger/ledger.ts';

const NOT_FOUND: Outcome = {
  status: 'failed',
  error: reachError(
    'not_found',
    'You have no request with this id. One sent over Kafka is known once its turn has come.',
  ),
};

const succeeded = (output: Json): Outcome => ({ status: 'succeeded', output });
const dataOf = (event: string) => parseStored<JsonObject>(eventData(event));

/** The tools with which a caller follows or withdraws its own requests. */
@Controller()
export class RequestToolsHandler {
  constructor(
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
    return succeeded({
      ...(event ? dataOf(event) : { request_id: id, status: 'running' }),
      ...(resolution && { resolution: dataOf(resolution) }),
    });
  }

  @On(CANCEL)
  async cancel({ caller, arguments: args }: GrantedCall): Promise<Outcome> {
    const id = args.request_id as string;
    const state = await this.lifecycle.persist(() => this.states.find(requestKey({ caller, id })));
    const row = state && !isOwnState(state, caller) ? undefined : await this.ledger.withdraw(caller, id);
    if (!isOwnState(row, caller)) return NOT_FOUND;
    const status = row.state === 'withdrawn' ? 'cancelled' : (row.status ?? 'running');
    return succeeded({ request_id: id, cancelled: status === 'cancelled', status });
  }
}
