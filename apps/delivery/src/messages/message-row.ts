import { DAY_MS, parseStored, stringifyJson } from '@reach/contracts';
import { gatheringKey } from './digest.rules.ts';
import { type Content, type Message, type Progress } from './message.ts';
import { hasReached, isOut, statusAt, statusOf } from './receipt.rules.ts';
import { nextTask } from './schedule.rules.ts';
import { isReadBy, notificationOf, sendsTo, standingOf, wasTried } from './view.rules.ts';

export interface MessageRow {
  content: string;
  progress: string;
  version: number;
}

export const ROW = 'content, progress, version';

export const fromRow = ({ content, progress, version }: MessageRow): Message => ({
  ...parseStored<Content>(content),
  progress: parseStored<Progress>(progress),
  version,
});

export const contentOf = ({ progress: _progress, version: _version, ...content }: Message): string =>
  stringifyJson(content);

/** The columns that follow from a message's progress. Times are spans, because the database has its own clock. */
export function derivedFrom(message: Message, now: number) {
  const task = nextTask(message, now);
  const status = statusOf(message);
  return {
    dueInMs: task && Math.max(0, task.at - now),
    expiresInMs: task ? undefined : message.retentionDays * DAY_MS,
    gathering: message.progress.gatherUntil && gatheringKey(message),
    freesKey: status === 'failed' || status === 'revoked',
  };
}

/** The rows of `delivery.sends`, which the inbox and the rates are read from. */
export function sendsOf(message: Message) {
  const { id, tenant, source, priority, request, progress } = message;
  return progress.stops.flatMap((stop, index) => {
    if (!wasTried(stop)) return [];
    const { person, channel } = stop;
    const isListed = sendsTo(message, person)[0] === stop;
    return {
      message: id,
      stop: index,
      tenant,
      person,
      channel,
      source,
      priority,
      agent: request?.agent,
      tried_ms: stop.firstTriedAt,
      sent_ms: isOut(stop) ? stop.receipts.sent : undefined,
      failed: statusAt(stop) === 'failed',
      delivered: hasReached(stop, 'delivered'),
      read: hasReached(stop, 'read'),
      acted: hasReached(stop, 'acted'),
      inbox: isListed ? (progress.closed || isReadBy(message, person) ? 'seen' : 'unread') : undefined,
    };
  });
}

/** What to post to the sender's callback_url about this change, if anything. */
export function callbackFor(before: Message, after: Message): string | undefined {
  if (!after.callbackUrl || standingOf(before) === standingOf(after)) return undefined;
  const { title: _title, body: _body, ...notification } = notificationOf(after);
  return stringifyJson({ type: 'reach.receipt', ...notification });
}
