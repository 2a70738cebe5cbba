import { struck } from './doubt.ts';
import type { History } from './history.ts';

/** These may arrive again, under the same key. */
const REPEATABLE = ['idempotent', 'hook'];

export function* noSecondEffect({ arrivals }: History) {
  const writes = arrivals.filter(({ route }) => route !== 'read');
  for (const [ref, copies] of Map.groupBy(writes, (arrival) => arrival.ref)) {
    if (copies.length === 1) continue;
    if (!REPEATABLE.includes(copies[0].route)) yield `${ref} reached the backend ${copies.length} times`;
    else if (copies.some(({ key }) => !key || key !== copies[0].key)) yield `${ref} was sent again under another key`;
  }
}

/** Requests that share an idempotency key share a write, so each is held only to what they say together. */
export function* truthfulStatus({ writes, requests, arrivalsOf }: History) {
  for (const [ref, claims] of Map.groupBy(writes, (write) => write.ref)) {
    const { arrivals, request } = claims[0];
    const says = (...statuses) => claims.some(({ status }) => statuses.includes(status));
    const acted = arrivals.some((arrival) => arrival.acted);
    if (says('succeeded') && !acted) yield `${ref} succeeded and did not happen`;
    if (!says('succeeded', 'unknown') && acted) yield `${ref} is ${claims[0].status} and happened`;
    else if (!says('succeeded', 'unknown', 'failed') && arrivals.length)
      yield `${ref} is ${claims[0].status} and was sent`;
    // A flow's resolution speaks of all its steps.
    const resolved = request.kind === 'flow' ? undefined : request.resolutions[0]?.data.status;
    if (resolved && claims.length === 1 && (resolved === 'succeeded') !== acted)
      yield `${ref} was wrongly resolved as ${resolved}`;
  }
  for (const { kind, ref, result } of requests) {
    if (kind === 'read' && result?.status === 'succeeded' && !arrivalsOf(ref).length) yield `${ref} was never read`;
    if (kind !== 'flow' || !result) continue;
    const happened = ['first', 'second'].filter((step) =>
      arrivalsOf(`${ref}/${step}`).some(({ acted }) => acted),
    ).length;
    const possible = { succeeded: [2], partial: [1], unknown: [0, 1, 2] }[result.status] ?? [0];
    if (!possible.includes(happened)) yield `the flow ${ref} is ${result.status} after ${happened} writes`;
  }
}

/** The run's timeout is 4 s. Part of it can pass before a write arrives. */
const LEAST_TIMEOUT_MS = 2000;
const freezeOfExecutor = ({ kind, target }) => kind === 'freeze' && /executor|all/.test(target);

/** Pairs of writes that the backend had in hand at once, for one resource. */
export function overlapsIn({ arrivals, writes, faults }: History) {
  const errors = new Map(
    writes.filter(({ status }) => status === 'unknown').map(({ ref, request }) => [ref, request.result.error?.type]),
  );
  const locked = arrivals.filter(({ account }) => account !== undefined);
  const pairs = [];
  for (const line of Map.groupBy(locked, ({ tenant, account }) => `${tenant} ${account}`).values()) {
    let inHand = [];
    for (const next of line) {
      inHand = inHand.filter(({ endedAt }) => endedAt > next.at);
      for (const earlier of inHand) {
        const timedOut = errors.has(earlier.ref) && next.at - earlier.at > LEAST_TIMEOUT_MS;
        // An executor that thaws may send a write whose lease has lapsed meanwhile, before or after the other.
        const cameLate = ({ ref, at }) =>
          ['timeout', 'interrupted'].includes(errors.get(ref)) && struck(faults, [freezeOfExecutor], at, at);
        const excused = timedOut || [earlier, next].some(cameLate);
        pairs.push({ earlier, next, excused });
      }
      inHand.push(next);
    }
  }
  return pairs;
}

export function* oneAtATime(history: History) {
  for (const { earlier, next, excused } of overlapsIn(history))
    if (!excused) yield `${next.ref} began while ${earlier.ref} had its resource`;
}
