import { DAY_MS } from '@reach/contracts';
import { similarity, type Vector } from '@reach/search';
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

function highest(values: Float32Array): number {
  let most = 0;
  for (let at = 0; at < values.length; at++) if (values[at]! > most) most = values[at]!;
  return most;
}

/** By slot: how well each memory's own words and meaning fit. */
function relevanceOf(index: MemoryIndex, terms: Map<string, number>, vector: Vector | undefined): Float32Array {
  const words = index.words.scores(terms);
  if (!vector) return words;
  const meanings = index.vectors.similarities(distinctive(vector, index.vectors));
  // No memory matches much of a long query, so the best by words is put level with the best by meaning.
  const scale = Math.max(WEIGHTS.leastForWords, highest(meanings) / (highest(words) || 1));
  for (let slot = 0; slot < words.length; slot++) {
    const byWords = scale * words[slot]!;
    // Words stand in for a vector that is still to come.
    words[slot] = byWords + WEIGHTS.meaning * (index.vectors.has(slot) ? meanings[slot]! : Math.min(1, byWords));
  }
  return words;
}

const fitOf = (entry: Entry | undefined, relevance: Float32Array) => (entry ? relevance[entry.slot]! : 0);

function contextOf({ before, after }: Entry, relevance: Float32Array): number {
  return (
    (before?.asks ? CONTEXT.question : CONTEXT.beside) * fitOf(before, relevance) +
    CONTEXT.beside * fitOf(after, relevance) +
    CONTEXT.nextButOne * Math.max(fitOf(before?.before, relevance), fitOf(after?.after, relevance))
  );
}

/** Puts a hit in its place among the best. Of memories with the same words, only the better stays. */
function admit(hits: Hit[], hit: Hit, limit: number): void {
  const twin = hits.findIndex(({ memory }) => memory.text === hit.memory.text && memory.entity === hit.memory.entity);
  if (twin >= 0 && hits[twin]!.score >= hit.score) return;
  if (twin >= 0) hits.splice(twin, 1);
  hits.splice(hits.findLastIndex(({ score }) => score >= hit.score) + 1, 0, hit);
  hits.splice(limit);
}

/** Blends words, meaning, entity and time. */
export function rank(index: MemoryIndex, search: Search, now: number): Hit[] {
  const { query, entity, limit, shows } = search;
  const terms = weighTerms([...partsOf(query), { text: entity ?? '', weight: 1 }]);
  const relevance = relevanceOf(index, terms, search.vector);
  const subjects = subjectsIn(index, terms, entity);
  const periods = periodsIn(query, now);
  const halfLifeMs = search.halfLifeDays * DAY_MS;

  const mostBoost = (subjects.size ? 1 + BOOSTS.subject : 1) * (1 + BOOSTS.recency);

  const { entries } = index;
  const hits: Hit[] = [];
  let floor = 0;
  // Newest first, which is how ties fall.
  for (let at = entries.length - 1; at >= 0; at--) {
    const entry = entries[at]!;
    const when = periods.length ? closeness(entry.memory.time, periods) : 0;
    // "What happened on 3 May?" shares no word with its answer.
    const fit = (relevance[entry.slot]! + contextOf(entry, relevance) + 0.01 * when) * (1 + BOOSTS.period * when);
    if (fit * mostBoost <= floor) continue;
    const { memory } = entry;
    const score =
      fit *
      (entry.before || entry.after ? entry.termCount / (entry.termCount + TERMS_OF_SMALL_TALK) : 1) *
      (entry.subjects.some((key) => subjects.has(key)) ? 1 + BOOSTS.subject : 1) *
      (1 + BOOSTS.recency * 2 ** (-Math.max(0, now - memory.time) / halfLifeMs));
    if (score <= floor || (shows && !shows(memory))) continue;
    admit(hits, { memory, score }, limit);
    floor = hits[limit - 1]?.score ?? 0;
  }
  return hits;
}
