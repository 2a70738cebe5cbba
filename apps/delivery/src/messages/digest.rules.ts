import type { Directory } from '@reach/catalog';
import { feedsSystem } from '../channels/abilities.ts';
import { digest, HOUR_MS, MINUTE_MS } from '@reach/contracts';
import { type Message, SOURCES } from './message.ts';

export const MAX_DIGEST_ITEMS = 200;

/** Long enough for all that was held overnight to come due. */
const GATHER_HELD_MS = MINUTE_MS;

export interface Allowance {
  /** When the P2 messages of the last hour were let through. */
  recent: number[];
  /** Given if there was no room: when there will be. */
  fullUntil?: number;
}

export function takeAllowance(earlier: number[], perHour: number, now: number): Allowance {
  const recent = earlier.filter((at) => at > now - HOUR_MS);
  return recent.length < perHour
    ? { recent: [...recent, now] }
    : { recent, fullUntil: Math.min(now, ...recent) + HOUR_MS };
}

/** What has waited for the morning does not wait another hour. */
export const gatherUntil = ({ progress }: Message, fullUntil: number, now: number): number =>
  progress.heldUntil ? Math.min(fullUntil, now + GATHER_HELD_MS) : fullUntil;

/** Messages with the same key can share a digest. */
export const gatheringKey = ({ tenant, receiver, channel }: Message): string => digest(tenant, receiver, channel);

/** It names its items and copies none of their text, so that erasing one leaves no trace here. */
export function digestOf([first, ...others]: [Message, ...Message[]], now: number): Message {
  const { tenant, receiver, channel, traceparent, retryForMs, retentionDays } = first;
  const items = [first, ...others].map(({ id }) => id);
  return {
    id: digest(SOURCES.digest, first.id),
    tenant,
    receiver,
    channel,
    traceparent,
    retryForMs,
    retentionDays,
    source: SOURCES.digest,
    priority: 'p2',
    title: `${items.length} more ${others.length ? 'notifications' : 'notification'}`,
    body: '',
    createdAt: now,
    items,
    version: 0,
    progress: { stops: first.progress.stops, sentAlone: true },
  };
}

export const mayJoinDigest = ({ priority, progress }: Message, { channels }: Directory): boolean =>
  priority === 'p2' && !progress.sentAlone && !progress.stops.some((stop) => feedsSystem(channels.get(stop.channel)));
