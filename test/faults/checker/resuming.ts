import type { History } from './history.ts';

const AFTER_DEATH_MS = 2000;
const RESUMES_WITHIN_S = 15;

/** Those with no other fault beside them. */
export const loneDeaths = ({ faults }: History) => faults.filter(({ alone, kind }) => alone && kind === 'kill');

/**
 * From a replica's death until every request that was open then, or sent just after, has its result.
 * Those that wait for a misbehaving backend or for an approval's expiry are left out.
 */
export function secondsToResume({ requests }: History, { from }): number {
  const affected = requests.filter(
    ({ script, kind, sentAt, endedAt }) =>
      !script && kind !== 'expiring' && endedAt > from && sentAt < from + AFTER_DEATH_MS,
  );
  return Math.round((Math.max(from, ...affected.map(({ endedAt }) => endedAt)) - from) / 100) / 10;
}

export function* serviceResumes(history: History) {
  for (const death of loneDeaths(history)) {
    const seconds = secondsToResume(history, death);
    if (seconds > RESUMES_WITHIN_S) yield `after the death of ${death.target}, a request waited ${seconds} s`;
  }
}
