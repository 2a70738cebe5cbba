import { DAY_MS } from '@reach/contracts';
import { best, similarity, termsOf, type Vector } from '@reach/search';
import type { StoredMemory } from '../storage/memory.store.ts';
import { closeness, periodsIn } from './dates.rules.ts';
import { type Entry, type MemoryIndex, subjectTerms } from './memory-index.ts';

export interface Search {
  query: string;
  /** From the model that made the index's vectors. */
  vector?: Vector;
  entity?: string;
  limit: number;
  halfLifeDays: number;
  shows?: (memory: StoredMemory) => boolean;
}

export interface Hit {
  memory: StoredMemory;
  score: number;
}

const E = (n: string, d: number) => Number(process.env[n] ?? d);
const MEANING = E('MEANING', 1);

/** What a line of a conversation gains from its neighbours. An answer rarely repeats the words of its question. */
const CONTEXT = { question: E('CQ', 0.6), beside: E('CB', 0.25), nextButOne: E('C2', 0.2) };

/** Each multiplies the score by up to one plus this. */
const BOOSTS = { subject: E('BS', 0.5), period: E('BP', 1), recency: E('BR', 0.05) };

/** The mean of a few vectors says little about what is usual. */
const VECTORS_FOR_HALF_TRUST = 10;
const CENTER = E('CENTER', 1);
const SHORT = E('SHORT', 2);

/** Takes from the query what all of the user's memories have in common, such as their names and their tone. */
function distinctive(query: Vector, { sum, count }: MemoryIndex['vectors']): Vector {
  if (!sum || !count) return query;
  const trust = (CENTER * (count - 1)) / (count + VECTORS_FOR_HALF_TRUST);
  const share = (trust * similarity(query, sum)) / (similarity(sum, sum) || 1);
  return query.map((value, at) => value - share * sum[at]!);
}

function subjectsIn(index: MemoryIndex, terms: string[], entity: string | undefined): Set<string> {
  const said = new Set(terms);
  const named = new Set(entity === undefined ? [] : [subjectTerms(entity).join(' ')]);
  for (const [key, subject] of index.subjects) if (subject.terms.every((term) => said.has(term))) named.add(key);
  return named;
}

/** By slot: how well each memory's own words and meaning fit. */
function relevanceOf(index: MemoryIndex, terms: string[], vector: Vector | undefined): Float32Array {
  const relevance = index.words.scores(terms);
  const wanted = vector && distinctive(vector, index.vectors);
  if (!wanted) return relevance;
  for (const { slot, memory } of index.entries) {
    if (memory.vector) relevance[slot]! += MEANING * Math.max(0, similarity(wanted, memory.vector));
  }
  return relevance;
}

function contextOf({ before, after }: Entry, relevance: Float32Array): number {
  const of = (entry: Entry | undefined) => (entry ? relevance[entry.slot]! : 0);
  return (
    (before?.asks ? CONTEXT.question : CONTEXT.beside) * of(before) +
    CONTEXT.beside * of(after) +
    CONTEXT.nextButOne * Math.max(of(before?.before), of(after?.after))
  );
}

/** Blends words, meaning, entity and time. Of memories with the same words, only the best is given. */
export function rank(index: MemoryIndex, search: Search, now: number): Hit[] {
  const { query, entity, limit, shows } = search;
  const terms = termsOf(`${query}\n${entity ?? ''}`);
  const relevance = relevanceOf(index, terms, search.vector);
  const subjects = subjectsIn(index, terms, entity);
  const periods = periodsIn(query, now);
  const halfLifeMs = search.halfLifeDays * DAY_MS;

  // Newest first, which is how ties fall.
  const entries = index.entries.toReversed();
  const scores = new Float32Array(entries.length);
  entries.forEach((entry, at) => {
    const { memory } = entry;
    const when = closeness(memory.time, periods);
    // "What happened on 3 May?" shares no word with its answer.
    const fit = relevance[entry.slot]! + contextOf(entry, relevance) + 0.01 * when;
    if (!fit || (shows && !shows(memory))) return;
    scores[at] =
      fit *
      (entry.before || entry.after ? entry.termCount / (entry.termCount + SHORT) : 1) *
      (subjects.size && entry.subjects.some((key) => subjects.has(key)) ? 1 + BOOSTS.subject : 1) *
      (1 + BOOSTS.period * when) *
      (1 + BOOSTS.recency * 2 ** (-Math.max(0, now - memory.time) / halfLifeMs));
  });
  return distinct(entries, scores, limit);
}

function distinct(entries: Entry[], scores: Float32Array, limit: number): Hit[] {
  const hits: Hit[] = [];
  for (;;) {
    const top = best(scores, limit - hits.length);
    if (!top.length) return hits;
    for (const at of top) {
      if (!scores[at]) continue;
      const { memory } = entries[at]!;
      hits.push({ memory, score: scores[at] });
      entries.forEach(({ memory: other }, place) => {
        if (other.text === memory.text && other.entity === memory.entity) scores[place] = 0;
      });
    }
    if (hits.length === limit) return hits;
  }
}
