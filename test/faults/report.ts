import { check } from './checker/check.ts';
import { overlapsIn } from './checker/effects.ts';
import { type History, historyOf, type RunRecord } from './checker/history.ts';
import { loneDeaths, secondsToResume } from './checker/resuming.ts';

const SHOWN_PER_RULE = 8;

const tally = (items, nameOf) =>
  [...Map.groupBy(items, nameOf)]
    .sort(([, a], [, b]) => b.length - a.length)
    .map(([name, group]) => `${group.length} ${name}`)
    .join(', ');

function figuresOf(history: History) {
  const { requests, faults, writes, arrivals } = history;
  const answered = requests.filter(({ result }) => result);
  const unknowns = writes.filter(({ status, request }) => status === 'unknown' && !request.result.replayed);
  const again = (route) => {
    const refs = arrivals.filter((arrival) => arrival.route === route).map(({ ref }) => ref);
    return refs.length - new Set(refs).size;
  };
  return {
    requests: `${requests.length}: ${tally(requests, ({ kind }) => kind)}`,
    faults: `${faults.length}: ${tally(faults, ({ kind }) => kind)}`,
    results: tally(answered, ({ result }) => result.status),
    errors: tally(
      answered.filter(({ result }) => result.error),
      ({ result }) => `${result.status}/${result.error.type}`,
    ),
    'results published again': answered.reduce((sum, { results }) => sum + results.length - 1, 0),
    'writes that happened': arrivals.filter(({ acted, route }) => acted && route !== 'hook').length,
    'unknown writes': tally(unknowns, ({ script }) => (script ? 'by a misbehaving backend' : 'of a sound backend')),
    'of those, resolved': unknowns.filter(({ request }) => request.resolutions.length).length,
    'idempotent writes sent again': again('idempotent'),
    'notifications sent again': again('hook'),
    'overlaps after a timeout or a lapsed lease': overlapsIn(history).filter(({ excused }) => excused).length,
    ...Object.fromEntries(
      loneDeaths(history).map((death, index) => [
        `seconds to resume after death ${index + 1}, of ${death.target}`,
        secondsToResume(history, death),
      ]),
    ),
  };
}

/** Prints a run's figures and violations. Returns whether it passed. */
export function report(record: RunRecord): boolean {
  const history = historyOf(record);
  for (const [name, figure] of Object.entries(figuresOf(history))) console.log(`${name}: ${figure}`);
  const violations = check(history);
  for (const [rule, found] of Map.groupBy(violations, (violation) => violation.rule)) {
    console.log(`\nVIOLATED, ${found.length} times: ${rule}`);
    for (const { what } of found.slice(0, SHOWN_PER_RULE)) console.log(`  ${what}`);
  }
  console.log(`\nviolations: ${violations.length}`);
  return !violations.length;
}
