import { stringifyJson } from '@reach/contracts';
import type { Adapter, Answer, BackendRequest, Exchange } from '../adapter.ts';
import { HttpBackend } from '../http/http-backend.client.ts';

const pathOf = ({ tool }: BackendRequest) => `/tools/${encodeURIComponent(tool.manifest.function?.name ?? '')}`;

/** Calls a team's own functions, which `agent-reach/tools` serves from the team's process. */
export class FunctionAdapter extends HttpBackend implements Adapter {
  check = () => [];

  send(endpoint: string, call: BackendRequest, exchange: Exchange): Promise<Answer> {
    const { arguments: args, caller, idempotencyKey, callbackUrl } = call;
    const { tenant, agent, user, roles } = caller;
    const body = stringifyJson({
      arguments: args,
      caller: { tenant, agent, user, roles },
      idempotencyKey,
      callbackUrl,
    });
    const request = { method: 'POST', path: pathOf(call), headers: { 'content-type': 'application/json' }, body };
    return this.request(endpoint, this.below(endpoint, request), call, exchange);
  }
}
