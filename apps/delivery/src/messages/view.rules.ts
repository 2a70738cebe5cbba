import { type InboxItem, isoTime, type Notification, type Viewer } from '@reach/contracts';
import type { Message, Stop } from './message.ts';
import { hasReached, isOut, statusAt, statusOf } from './receipt.rules.ts';

export const requestOf = ({ request }: Message) => request && { agent: request.agent, request_id: request.id };

const common = (message: Message) => ({
  id: message.id,
  priority: message.priority,
  source: message.source,
  title: message.title,
  body: message.body,
  status: statusOf(message),
  created_at: isoTime(message.createdAt),
  request: requestOf(message),
  approval_id: message.approval?.id,
  note: message.progress.closed?.note,
});

export const wasTried = (stop: Stop): boolean => stop.firstTriedAt !== undefined;

export function notificationOf(message: Message): Notification {
  const { stops, heldUntil = 0, gatherUntil = 0, digest } = message.progress;
  const isHeld = statusOf(message) === 'queued' && !digest && !stops.some(wasTried) && heldUntil + gatherUntil > 0;
  return {
    ...common(message),
    receiver: message.receiver,
    version: message.version,
    held_until: isHeld ? isoTime(Math.max(heldUntil, gatherUntil)) : undefined,
    digest_id: digest?.id,
    deliveries: stops.filter(wasTried).map((stop) => ({
      person: stop.person,
      channel: stop.channel,
      status: statusAt(stop),
      receipts: Object.fromEntries(
        Object.entries({ queued: message.createdAt, ...stop.receipts }).map(([receipt, at]) => [receipt, isoTime(at)]),
      ),
      failed_attempts: stop.failures,
      broke_quiet_hours: stop.brokeQuietHours ?? false,
      error: stop.error,
    })),
  };
}

/** Changes whenever a callback is due. */
export const standingOf = (message: Message): string =>
  [statusOf(message), ...message.progress.stops.map((stop) => statusAt(stop).replace('queued', ''))].join(' ').trim();

export const sendsTo = ({ progress }: Message, person: string): Stop[] =>
  progress.stops.filter((stop) => stop.person === person && isOut(stop));

export const isReadBy = (message: Message, person: string): boolean =>
  sendsTo(message, person).some((stop) => hasReached(stop, 'read'));

export function inboxItemOf(message: Message, person: string, items?: Message[]): InboxItem {
  const [first] = sendsTo(message, person);
  return {
    ...common(message),
    sent_at: isoTime(first?.receipts.sent ?? message.createdAt),
    read: isReadBy(message, person),
    broke_quiet_hours: first?.brokeQuietHours ?? false,
    items: items?.map(({ id, title }) => ({ id, title })),
  };
}

export const isSender = ({ request }: Message, { caller }: Viewer): boolean =>
  request?.agent === caller.agent && request.user === caller.user;

export function maySee(message: Message, viewer: Viewer): boolean {
  const { tenant, user } = viewer.caller;
  const isFor = user !== undefined && (message.receiver === user || sendsTo(message, user).length > 0);
  return message.tenant === tenant && (viewer.seesAll || isFor || isSender(message, viewer));
}
