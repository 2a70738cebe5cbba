import { HOUR_MS, type Progress, type Result, stringifyJson } from '@reach/contracts';
import { setTimeout as delay } from 'node:timers/promises';
import { styleText } from 'node:util';
import { GatewayClient } from '../gateway.client.ts';
import type { IdentityOptions } from '../options.ts';
import { signToken } from '../sign-token.ts';
import type { Trail } from './trail.ts';

export const line = (label: string, text: string): void =>
  console.log(`   ${styleText('dim', label.padEnd(11))}${text.replaceAll('\n', `\n${' '.repeat(14)}`)}`);

/** Prints how a request stands, which must be as the story says. */
export function showResult(answer: Result | Progress, expected: (Result | Progress)['status']): void {
  const { status, replayed, reply, output, error, omitted = [] } = answer as Result;
  const word = styleText(status === 'succeeded' ? 'green' : 'yellow', status + (replayed ? ' (replayed)' : ''));
  const detail = 'approval' in answer ? answer.approval?.reason : (reply ?? error?.message ?? stringifyJson(output));
  line('result', `${word}  ${detail}`);
  for (const { path, reason } of omitted) line('', `left out: ${path} (${reason})`);
  if (status !== expected) throw new Error(`The request should have been ${expected}.`);
}

/** For what follows a result by a moment. */
export async function soon<T>(what: string, look: () => Promise<T | undefined>): Promise<T> {
  for (let triesLeft = 300; triesLeft; triesLeft--) {
    const found = await look().catch(() => undefined);
    if (found) return found;
    await delay(100);
  }
  throw new Error(`${what} never came.`);
}

/** The running installation that the scenes play on. */
export class Stage {
  private scenes = 0;

  constructor(
    private readonly url: string,
    private readonly data: string,
    readonly trail: Trail,
  ) {}

  begin(story: string): void {
    console.log(`\n${styleText('bold', `${++this.scenes}. ${story}`)}`);
  }

  async as(identity: IdentityOptions): Promise<GatewayClient> {
    return new GatewayClient(this.url, await signToken({ tenant: 'acme', data: this.data, ...identity }, HOUR_MS));
  }
}
