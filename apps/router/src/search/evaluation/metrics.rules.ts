import type { Found } from '../found.ts';

/** One labelled query and what search made of it. */
export interface Trial {
  query: string;
  right: string[];
  found: string[];
  match: Found['match'];
  ms: number;
}

const CONFUSIONS_SHOWN = 10;

/** Null when there is nothing to take the mean of. */
function percent(trials: Trial[], value: (trial: Trial) => number | boolean): number | null {
  const sum = trials.reduce((total, trial) => total + Number(value(trial)), 0);
  return trials.length ? Math.round((1000 * sum) / trials.length) / 10 : null;
}

const recallAt = (k: number) => (trial: Trial) =>
  trial.found.slice(0, k).filter((name) => trial.right.includes(name)).length / trial.right.length;

function ndcgAt5({ right, found }: Trial): number {
  const gain = (names: string[]) =>
    names.slice(0, 5).reduce((sum, name, at) => sum + (right.includes(name) ? 1 / Math.log2(at + 2) : 0), 0);
  return gain(found) / gain(right);
}

const isRight = ({ right, found: [first] }: Trial) => first !== undefined && right.includes(first);

function confusionsIn(trials: Trial[]) {
  const mistakes = trials.flatMap((trial) =>
    isRight(trial) || !trial.found.length
      ? []
      : trial.right.map((right) => ({ right, found: trial.found[0]!, example: trial.query })),
  );
  return Array.from(Map.groupBy(mistakes, ({ right, found }) => JSON.stringify([right, found])).values(), (same) => ({
    ...same[0]!,
    count: same.length,
  }))
    .sort((a, b) => b.count - a.count)
    .slice(0, CONFUSIONS_SHOWN);
}

export function measure(trials: Trial[]) {
  const inScope = trials.filter(({ right }) => right.length);
  const outOfScope = trials.filter(({ right }) => !right.length);
  const times = trials.map(({ ms }) => ms).sort((a, b) => a - b);
  const msAt = (share: number) => Math.round(100 * (times[Math.ceil(share * times.length) - 1] ?? 0)) / 100;
  const saysNone = ({ match }: Trial) => match === 'none';
  const isSure = ({ match }: Trial) => match === 'sure';
  return {
    in_scope: inScope.length,
    out_of_scope: outOfScope.length,
    recall_at_1: percent(inScope, recallAt(1)),
    recall_at_5: percent(inScope, recallAt(5)),
    recall_at_8: percent(inScope, recallAt(8)),
    ndcg_at_5: percent(inScope, ndcgAt5),
    none_when_out_of_scope: percent(outOfScope, saysNone),
    none_when_in_scope: percent(inScope, saysNone),
    sure: percent(trials, isSure),
    right_when_sure: percent(trials.filter(isSure), isRight),
    p50_ms: msAt(0.5),
    p95_ms: msAt(0.95),
    confusions: confusionsIn(inScope),
  };
}

export type Report = { configuration: string; tools: number } & ReturnType<typeof measure>;
