import { DAY_MS, MINUTE_MS } from '@reach/contracts';
import { getOrCreate } from '@reach/runtime';
import { termsOf, type Vector } from '@reach/search';
import { splitSpeaker } from '../memories/claim.rules.ts';
import type { StoredMemory } from '../storage/memory.store.ts';
import { WordIndex } from './word-index.ts';

export interface Entry {
  memory: StoredMemory;
  slot: number;
  /** Its entity, and its speaker or the name that it opens with, as keys of `subjects`. */
  subjects: string[];
  isSpoken: boolean;
  asks: boolean;
  termCount: number;
  /** Its neighbours in a conversation. */
  before?: Entry;
  after?: Entry;
}

const SAME_CONVERSATION_MS = 30 * MINUTE_MS;
const OPENING_NAME = /^\p{Lu}\p{Ll}+/u;
const BYTES_PER_ENTRY = 600;
const BYTES_PER_CHARACTER = 6;

/** `order/A-17` is known by "A-17", because that is what people say. */
export const subjectTerms = (entity: string): string[] => termsOf(entity.slice(entity.search(/[/:]/) + 1));

const termsOfMemory = ({ text, entity = '' }: StoredMemory) => termsOf(`${text}\n${entity}`);

/** A transcript often has one time for all its lines. A date alone says too little. */
const shareAMoment = (first: StoredMemory, second: StoredMemory) =>
  first.time === second.time && first.time % DAY_MS !== 0;

const converse = (first: Entry, second: Entry) =>
  second.memory.time - first.memory.time <= SAME_CONVERSATION_MS &&
  first.memory.session === second.memory.session &&
  first.memory.kind === 'fact' &&
  second.memory.kind === 'fact' &&
  (first.asks || second.asks || (first.isSpoken && second.isSpoken) || shareAMoment(first.memory, second.memory));

/** All of one owner's memories, ready to be searched. It holds nobody else's, so no filter can leak or lose one. */
export class MemoryIndex {
  readonly words = new WordIndex();
  /** How many memories each entity or speaker has, under its terms joined by spaces. */
  readonly subjects = new Map<string, { count: number; terms: string[] }>();
  /** The sum of all vectors, and how many there are. */
  readonly vectors: { sum?: Vector; count: number } = { count: 0 };
  /** Roughly what it takes up. */
  bytes = 0;
  private readonly byId = new Map<string, Entry>();
  private readonly freeSlots: number[] = [];
  private inOrder: Entry[] = [];
  private isLinked = true;

  /** In the order of their times. */
  get entries(): Entry[] {
    if (!this.isLinked) this.link();
    return this.inOrder;
  }

  /** Adds a memory, or takes a newer version of it. Its text never changes. */
  put(memory: StoredMemory): void {
    const known = this.byId.get(memory.id);
    this.account(memory, 1);
    if (known) {
      this.account(known.memory, -1);
      known.memory = memory;
      return;
    }
    const { speaker, said } = splitSpeaker(memory.text);
    const terms = termsOfMemory(memory);
    const subjects = [memory.entity, speaker ?? OPENING_NAME.exec(said)?.[0]].flatMap(
      (name) => (name && subjectTerms(name).join(' ')) || [],
    );
    const entry: Entry = {
      memory,
      slot: this.freeSlots.pop() ?? this.byId.size,
      subjects,
      isSpoken: speaker !== undefined,
      asks: /[?？]/.test(said),
      termCount: terms.length,
      before: undefined,
      after: undefined,
    };
    for (const key of subjects) getOrCreate(this.subjects, key, () => ({ count: 0, terms: key.split(' ') })).count++;
    this.words.add(entry.slot, terms);
    this.byId.set(memory.id, entry);
    this.inOrder.push(entry);
    this.isLinked = false;
  }

  keepOnly(ids: Set<string>): void {
    for (const [id, { memory, slot, subjects }] of this.byId) {
      if (ids.has(id)) continue;
      this.byId.delete(id);
      this.words.remove(slot, termsOfMemory(memory));
      this.freeSlots.push(slot);
      this.account(memory, -1);
      for (const key of subjects) if (!--this.subjects.get(key)!.count) this.subjects.delete(key);
    }
    this.inOrder = this.inOrder.filter(({ memory }) => ids.has(memory.id));
    this.link();
  }

  private account({ text, vector }: StoredMemory, sign: 1 | -1): void {
    this.bytes += sign * (BYTES_PER_ENTRY + BYTES_PER_CHARACTER * text.length + (vector?.byteLength ?? 0));
    if (!vector) return;
    const sum = (this.vectors.sum ??= new Float32Array(vector.length));
    for (let at = 0; at < sum.length; at++) sum[at]! += sign * vector[at]!;
    this.vectors.count += sign;
  }

  private link(): void {
    this.inOrder.sort((a, b) => a.memory.time - b.memory.time || a.memory.position - b.memory.position);
    let previous: Entry | undefined;
    for (const entry of this.inOrder) {
      entry.before = previous && converse(previous, entry) ? previous : undefined;
      entry.after = undefined;
      if (entry.before) entry.before.after = entry;
      previous = entry;
    }
    this.isLinked = true;
  }
}
