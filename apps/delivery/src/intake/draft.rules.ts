import { type Directory, MAX_BODY_LENGTH, MAX_TITLE_LENGTH } from '@reach/catalog';
import { type AcceptedRequest, digest } from '@reach/contracts';
import { outputOf } from '../channels/abilities.ts';
import { cut, inCodePoints, oneLine, printable } from '../channels/text.rules.ts';
import type { Content, Message } from '../messages/message.ts';
import { heldForMorning } from '../messages/quiet-hours.rules.ts';
import type { Route } from '../messages/route.rules.ts';

/** What is to be said, before it is known to whom. */
export interface Draft extends Omit<Content, 'id' | 'receiver' | 'createdAt' | 'retryForMs' | 'retentionDays'> {
  /** Names what caused it, so that a redelivery makes the same messages. */
  cause: string;
}

export const requestBehind = ({ caller: { agent, user }, id }: AcceptedRequest) => ({ agent, user, id });

export function messageOf({ cause, ...draft }: Draft, route: Route, directory: Directory, now: number): Message {
  const { settings, channels } = directory;
  const isAdapted = route.stops.some(({ channel }) => outputOf(channels.get(channel)));
  const p0 = { afterMs: settings.escalate_p0_ms, until: settings.p0_needs };
  const message: Message = {
    ...draft,
    id: digest(draft.tenant, draft.source, cause, route.receiver),
    receiver: route.receiver,
    title: cut(oneLine(draft.title), MAX_TITLE_LENGTH, inCodePoints) || '(no title)',
    // An approval's arguments are shown whole.
    body: draft.approval ? draft.body : cut(printable(draft.body), MAX_BODY_LENGTH, inCodePoints),
    outcome: isAdapted ? draft.outcome : undefined,
    escalation: draft.escalation ?? (draft.priority === 'p0' ? p0 : undefined),
    createdAt: now,
    retryForMs: settings.retry_for_ms,
    retentionDays: settings.retention_days,
    progress: { stops: route.stops },
    version: 0,
  };
  return heldForMorning(message, directory, now) ?? message;
}
