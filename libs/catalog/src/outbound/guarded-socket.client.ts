import { lookup } from 'node:dns';
import { isIP, type LookupFunction, Socket } from 'node:net';
import type { AddressRule } from '../address.rules.ts';

/** Nothing was sent, and trying again won't help. The message is fit for an agent; the cause is for the operator. */
export class AddressRefused extends Error {
  constructor(cause: string) {
    super('The address is not allowed here.', { cause });
  }
}

function refusalOf(rule: AddressRule, ip: string, port: number): AddressRefused | undefined {
  const objection = rule.objectionTo(ip, port);
  return objection === undefined ? undefined : new AddressRefused(objection);
}

/** Node looks up names only, so an address that is given as such needs this. */
export const refusalOfLiteral = (rule: AddressRule, host: string, port: number): AddressRefused | undefined =>
  isIP(host) ? refusalOf(rule, host, port) : undefined;

/** The addresses that are checked are the ones that are dialled, so a second DNS answer can't differ. */
export const guardedLookup =
  (rule: AddressRule, port: number): LookupFunction =>
  (hostname, options, callback) =>
    lookup(hostname, { ...options, all: true }, (error, found) => {
      if (error) return callback(error, []);
      const allowed = found.filter(({ address }) => !refusalOf(rule, address, port));
      callback(allowed.length ? null : (refusalOf(rule, found[0]?.address ?? '', port) ?? null), allowed);
    });

/** For a library that takes a socket and calls `connect` on it. It goes to this host and port, whatever is asked. */
export function guardedSocket(rule: AddressRule, host: string, port: number): Socket {
  const socket = new Socket();
  const connect = socket.connect.bind(socket);
  socket.connect = () => {
    const refusal = refusalOfLiteral(rule, host, port);
    if (refusal) return socket.destroy(refusal);
    return connect({ host, port, lookup: guardedLookup(rule, port), autoSelectFamily: true });
  };
  return socket;
}
