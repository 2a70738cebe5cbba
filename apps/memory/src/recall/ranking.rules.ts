import { DAY_MS } from '@reach/contracts';
import { best, similarity, type Vector } from '@reach/search';
import type { StoredMemory } from '../storage/memory.store.ts';
import { closeness, periodsIn } from './dates.rules.ts';
import { type Entry, type MemoryIndex, subjectTerms } from './memory-index.ts';
import { partsOf, weighTerms } from './query.rules.ts';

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

/** Meaning counts twice the words, unless they match most of the query: then they are a name or an id, and decide. */
const WEIGHTS = { meaning: 2, leastForWords: 2 };

/** What a line of a conversation gains from its neighbours. An answer rarely repeats the words of its question. */
const CONTEXT = { question: 0.6, beside: 0.25, nextButOne: 0.2 };

/** Each multiplies the score by up to one plus this. */
const BOOSTS = { subject: 0.4, period: 1, recency: 0.05 };

/** The mean of a few vectors says little about what is usual. */
const VECTORS_FOR_HALF_TRUST = 10;

/** A line of this many terms counts half: "Thanks, Ann!" stands beside much, and says nothing. */
const TERMS_OF_SMALL_TALK = 2;

/** Takes from the query what all of the user's memories have in common, such as their names and their tone. */
function distinctive(query: Vector, { sum, count }: MemoryIndex['vectors']): Vector {
  if (!sum || !count) return query;
  const trust = (count - 1) / (count + VECTORS_FOR_HALF_TRUST);
  const share = (trust * similarity(query, sum)) / (similarity(sum, sum) || 1);
  return query.map((value, at) => value - share * sum[at]!);
}

function subjectsIn(index: MemoryIndex, said: Map<string, number>, entity: string | undefined): Set<string> {
  const named = new Set(entity === undefined ? [] : [subjectTerms(entity).join(' ')]);
  for (const [key, subject] of index.subjects) if (subject.terms.every((term) => said.has(term))) named.add(key);
  return named;
}

const highest = (values: Float32Array) => values.reduce((most, value) => Math.max(most, value), 0);

/** By slot: how well each memory's own words and meaning fit. */
function relevanceOf(index: MemoryIndex, terms: Map<string, number>, vector: Vector | undefined): Float32Array {
  const words = index.words.scores(terms);
  if (!vector) return words;
  const wanted = distinctive(vector, index.vectors);
  const meanings = new Float32Array(words.length);
  const unembedded: number[] = [];
  for (const { slot, memory } of index.entries) {
    if (memory.vector) meanings[slot] = Math.max(0, similarity(wanted, memory.vector));
    else unembedded.push(slot);
  }
  // No memory matches much of a long query, so the best by words is put level with the best by meaning.
  const scale = Math.max(WEIGHTS.leastForWords, highest(meanings) / (highest(words) || 1));
  for (const slot of unembedded) meanings[slot] = Math.min(1, scale * words[slot]!);
  return words.map((score, slot) => scale * score + WEIGHTS.meaning * meanings[slot]!);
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
  const terms = weighTerms([...partsOf(query), { text: entity ?? '', weight: 1 }]);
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
      (entry.before || entry.after ? entry.termCount / (entry.termCount + TERMS_OF_SMALL_TALK) : 1) *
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
