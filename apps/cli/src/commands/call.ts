import { type Progress, type Result, stringifyJson } from '@reach/contracts';
import { GatewayClient } from '../gateway.client.ts';
import type { ConnectionOptions } from '../options.ts';

export interface CallOptions extends ConnectionOptions {
  id?: string;
  session?: string;
  idempotencyKey?: string;
}

/** Sends a request, follows it while it runs, and prints how it stands. Only success exits with 0. */
export async function submitAndPrint(path: string, data: object, options: ConnectionOptions): Promise<void> {
  const gateway = await GatewayClient.connect(options);
  let answer = await gateway.send<Result | Progress>('POST', path, data);
  while (answer.status === 'running') {
    console.error(`The request ${answer.request_id} is still running.`);
    answer = await gateway.send('GET', `/v1/requests/${encodeURIComponent(answer.request_id)}`, undefined, {
      prefer: 'wait=25',
    });
  }
  console.log(stringifyJson(answer, 2));
  if (answer.status !== 'succeeded') process.exitCode = 2;
}

export function call(tool: string, args: string | undefined, options: CallOptions): Promise<void> {
  const { id, session, idempotencyKey } = options;
  return submitAndPrint('/v1/calls', { id, tool, arguments: args, session, idempotency_key: idempotencyKey }, options);
}
