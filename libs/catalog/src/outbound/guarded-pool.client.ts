import type * as Undici from 'undici';
import type { AddressRule } from '../address.rules.ts';
import { guardedLookup, refusalOfLiteral } from './guarded-socket.client.ts';

/**
 * Connections to one origin, made only to addresses that the rule allows. Others fail with AddressRefused.
 * The caller brings undici, which is too slow to load at the start of every command.
 */
export function guardedPool(
  { buildConnector, Pool }: Pick<typeof Undici, 'buildConnector' | 'Pool'>,
  url: URL,
  rule: AddressRule,
): Undici.Pool {
  const port = Number(url.port || (url.protocol === 'https:' ? 443 : 80));
  const connect = buildConnector({ lookup: guardedLookup(rule, port), autoSelectFamily: true, allowH2: false });

  return new Pool(url.origin, {
    headersTimeout: 0,
    bodyTimeout: 0,
    connect(options, callback) {
      const refusal = refusalOfLiteral(rule, options.hostname, port);
      return refusal ? queueMicrotask(() => callback(refusal, null)) : connect(options, callback);
    },
  });
}
