// Nothing is durable, and there is no server: the caller checks the call and posts it.
import { governed, jobOf } from '../job.ts';

export function start({ stubUrl }) {
  const counts = {};
  const execute = governed(stubUrl, (tenant) => (counts[tenant] = (counts[tenant] ?? 0) + 1));
  return { parts: {}, call: (data, n) => execute(jobOf(data, n)), isInCaller: true };
}
