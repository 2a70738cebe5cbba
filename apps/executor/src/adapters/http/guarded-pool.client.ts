import type { AddressRule } from '@reach/catalog';
import { lookup } from 'node:dns';
import { isIP, type LookupFunction } from 'node:net';
import { buildConnector, Pool } from 'undici';
import { Misconfigured } from '../adapter.ts';

/** Connections to one origin, made only to addresses that the rule allows. */
export function guardedPool(url: URL, rule: AddressRule): Pool {
  const port = Number(url.port || (url.protocol === 'https:' ? 443 : 80));
  const objectionTo = (ip: string) => {
    const cause = rule.objectionTo(ip, port);
    return cause === undefined ? undefined : new Misconfigured("The backend's address is not allowed here.", { cause });
  };
  // The addresses that are checked are the ones that are dialled, so a second DNS answer can't differ.
  const guardedLookup: LookupFunction = (hostname, options, callback) =>
    lookup(hostname, { ...options, all: true }, (error, found) => {
      if (error) return callback(error, []);
      const allowed = found.filter(({ address }) => !objectionTo(address));
      callback(allowed.length ? null : (objectionTo(found[0]?.address ?? '') ?? null), allowed);
    });
  const connect = buildConnector({ lookup: guardedLookup, autoSelectFamily: true, allowH2: false });

  return new Pool(url.origin, {
    headersTimeout: 0,
    bodyTimeout: 0,
    connect(options, callback) {
      const objection = isIP(options.hostname) ? objectionTo(options.hostname) : undefined;
      return objection ? queueMicrotask(() => callback(objection, null)) : connect(options, callback);
    },
  });
}
