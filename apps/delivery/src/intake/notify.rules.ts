import { type AddressRule, didYouMean, type Directory, invalidArguments, refusalOfLiteral } from '@reach/catalog';
import type { ReachError } from '@reach/contracts';
import type { Route } from '../messages/route.rules.ts';

const invalid = (name: string, received: string, expected: string) =>
  invalidArguments([{ path: `/${name}`, expected, received }]);

/** Why this message could never arrive, if it couldn't. */
export function objectionToRoutes(
  { contacts, groups, channels }: Directory,
  { receiver, channel }: { receiver: string; channel?: string },
  routes: Route[],
): ReachError | undefined {
  // Only groups are suggested: the list of people is not the caller's to explore.
  if (!contacts.has(receiver)) {
    return invalid(
      'receiver',
      receiver,
      `a known person or group, not "${receiver}"${didYouMean(receiver, groups.keys())}`,
    );
  }
  if (channel && !channels.has(channel))
    return invalid('channel', channel, `one of ${[...channels.keys()].join(', ')}`);
  const unreachable = routes.find(({ stops }) => !stops.length)?.receiver;
  if (channel && unreachable) return invalid('channel', channel, `a channel on which ${unreachable} has an address`);
  return unreachable || !routes.length ? invalid('receiver', receiver, 'somebody who has a channel') : undefined;
}

/** A name is judged when it is dialled. */
export function objectionToCallback(addresses: AddressRule, callbackUrl: string): ReachError | undefined {
  const { hostname, port, protocol } = new URL(callbackUrl);
  const host = hostname.replaceAll(/[[\]]/g, '');
  const refusal = refusalOfLiteral(addresses, host, Number(port || (protocol === 'https:' ? 443 : 80)));
  return refusal && invalid('callback_url', callbackUrl, 'an address that is allowed here');
}
