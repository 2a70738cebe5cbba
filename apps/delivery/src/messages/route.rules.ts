import { type Directory, missingAddress } from '@reach/catalog';
import type { ChannelSettings } from '@reach/contracts';
import { edited, isUrgent, type Message, type Stop } from './message.ts';
import { wasTried } from './view.rules.ts';

const MAX_STOPS = 100;

export interface Routing {
  /** Only this one, for the receiver. Those who are escalated to keep their own. */
  channel?: string;
  escalates: boolean;
  suits?: (channel: ChannelSettings) => boolean;
  admits?: (contact: string) => boolean;
  /** For a person whom none of their own channels suits. */
  fallback?: string;
}

export interface Route {
  receiver: string;
  stops: Stop[];
}

/** Each name is followed by its members, and then by whoever any of them escalates to. */
function chainFrom({ groups, contacts }: Directory, first: (string | undefined)[]): string[] {
  const chain = new Set<string>();
  const visit = (name: string | undefined) => {
    if (name === undefined || chain.has(name) || chain.size >= MAX_STOPS) return;
    const newcomers = [name, ...(groups.get(name)?.members ?? [])].filter((one) => !chain.has(one));
    for (const one of newcomers) chain.add(one);
    for (const one of newcomers) visit(contacts.get(one)?.escalate_to);
  };
  first.forEach(visit);
  return [...chain];
}

function stopsFor({ contacts, channels, groups }: Directory, person: string, routing: Routing, chosen?: string) {
  const { suits = () => true, admits = () => true, fallback } = routing;
  const contact = contacts.get(person);
  // A group with no channels of its own is only a list of people.
  if (!admits(person) || contact?.channels.length === 0) return [];
  const usable = [...new Set(chosen ? [chosen] : contact?.channels)].filter((name) => {
    const channel = channels.get(name);
    return contact && channel && suits(channel) && !missingAddress(contact, channel);
  });
  if (!usable.length && fallback && !groups.has(person)) usable.push(fallback);
  return usable.map((channel): Stop => ({ person, channel, receipts: {}, failures: 0 }));
}

/**
 * One route for each message that the receiver's name stands for: a person's channels in order, and then, if it
 * escalates, those of the people after them. Nobody is on two routes, so nobody hears the same thing twice.
 */
export function routesTo(directory: Directory, name: string, routing: Routing): Route[] {
  const group = directory.groups.get(name);
  const isList = group !== undefined && !group.channels.length;
  const addressed = new Set(isList ? group.members : [name]);
  const fansOut = isList && group.notify === 'all';
  const taken = new Set(fansOut ? addressed : []);
  return [...(fansOut ? addressed : [name])].map((receiver) => {
    const first = fansOut ? [receiver] : [...addressed];
    const later = routing.escalates ? chainFrom(directory, [receiver, group?.escalate_to]) : [];
    const people = new Set([...first, ...later.filter((person) => !taken.has(person))]);
    for (const person of people) taken.add(person);
    const stops = [...people].flatMap((person) =>
      stopsFor(directory, person, routing, addressed.has(person) ? routing.channel : undefined),
    );
    return { receiver, stops: stops.slice(0, MAX_STOPS) };
  });
}

/** A message that has waited goes by today's channels.yaml. Nothing is returned if that changes nothing. */
export function rerouted(message: Message, directory: Directory): Message | undefined {
  const { receiver, channel, progress } = message;
  if (isUrgent(message) || progress.stops.some(wasTried)) return undefined;
  const [route] = routesTo(directory, receiver, { channel, escalates: false });
  const names = (stops: Stop[]) => JSON.stringify(stops.map((stop) => [stop.person, stop.channel]));
  if (route?.receiver !== receiver || !route.stops.length || names(route.stops) === names(progress.stops))
    return undefined;
  return edited(message, (next) => (next.stops = route.stops));
}
