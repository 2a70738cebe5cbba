import type { Found } from '../found.ts';
import { byExamples } from './examples.rules.ts';
import type { Findable } from './findable.ts';
import type { Steer } from './steering.rules.ts';

/** How a tool did on one request. */
export interface Scored<T extends Findable = Findable> {
  at: number;
  tool: T;
  /** On the whole text, and then on each of its parts. */
  scores: number[];
  /** The `not_for` text that the request is nearer to than to the tool. */
  ruledOutBy?: string;
  steer?: Steer;
}

export interface Ranked<T extends Findable = Findable> extends Scored<T> {
  /** Before steering. */
  plain: number;
  score: number;
  /** The parts of the request that it is the best tool for, as positions in `scores`. */
  parts: number[];
}

const BEST_PART_SHARE = 0.25;
/** A part's best tool moves up if it does about as well there as the first does on the whole. */
const PART_NEEDS = 0.8;
const RULED_OUT_KEEPS = 0.25;

/**
 * The score at which a tool fits. Examples raise it: a request that a tool serves is likely to be near one of ten, but
 * may be far from a bare description. `rival` is the most that the second may have of a sure first's score.
 */
const BARS = {
  words: { bare: 0.13, withExamples: 0.41, rival: 0.6 },
  meaning: { bare: 0.17, withExamples: 0.42, rival: 0.75 },
};
/** Barely fitting is not being sure. */
const SURE_ABOVE_BAR = 0.1;

const byScore = (a: Ranked, b: Ranked) => b.score - a.score || a.at - b.at;

export function rank<T extends Findable>(scored: Scored<T>[]): Ranked<T>[] {
  const ranked = scored.map((entry): Ranked<T> => {
    const [whole = 0, ...onParts] = entry.scores;
    const mixed = onParts.length ? (1 - BEST_PART_SHARE) * whole + BEST_PART_SHARE * Math.max(...onParts) : whole;
    const plain = entry.ruledOutBy === undefined ? mixed : mixed * RULED_OUT_KEEPS;
    return { ...entry, plain, score: plain + (1 - plain) * (entry.steer?.lift ?? 0), parts: [] };
  });
  const eligible = ranked.filter(({ ruledOutBy }) => ruledOutBy === undefined).sort(byScore);
  const [first] = eligible;
  for (let part = 1; first && part < first.scores.length; part++) {
    const winner = eligible.reduce((a, b) => (b.scores[part]! > a.scores[part]! ? b : a));
    const score = winner.scores[part]!;
    if (score <= PART_NEEDS * first.plain) continue;
    winner.parts.push(part);
    winner.score = Math.max(winner.score, Math.min(score, 0.99 * first.score));
  }
  return ranked.filter(({ score }) => score > 0).sort(byScore);
}

export function verdictOn(ranked: Ranked[], basis: keyof typeof BARS, minScore?: number): Found['match'] {
  const { rival } = BARS[basis];
  const barOf = (tool: Findable) => minScore ?? byExamples(tool, BARS[basis]);
  const clears = ({ tool, score, steer, ruledOutBy }: Ranked, margin = 0) =>
    ruledOutBy === undefined && (steer !== undefined || score >= barOf(tool) + margin);

  const [first, ...others] = ranked;
  if (!first || !ranked.some((entry) => clears(entry))) return 'none';
  // What lifted two tools alike can't tell them apart.
  const isRival = (other: Ranked) =>
    other.steer && other.steer.lift === first.steer?.lift
      ? other.plain >= rival * first.plain
      : other.score >= rival * first.score;
  return clears(first, SURE_ABOVE_BAR) && !others.some(isRival) ? 'sure' : 'unsure';
}
