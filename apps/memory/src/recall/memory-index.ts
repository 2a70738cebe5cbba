import { DAY_MS, MINUTE_MS } from '@reach/contracts';
import { termsOf } from '@reach/search';
import { splitSpeaker } from '../memories/claim.rules.ts';
import type { StoredMemory } from '../storage/memory.store.ts';
import { VectorTable } from './vector-table.ts';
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

const bytesOf = ({ text }: StoredMemory) => BYTES_PER_ENTRY + BYTES_PER_CHARACTER * text.length;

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
  readonly vectors = new VectorTable();
  private textBytes = 0;
  private readonly byId = new Map<string, Entry>();
  private readonly freeSlots: number[] = [];
  private inOrder: Entry[] = [];
  private isLinked = true;

  /** Roughly what it takes up. */
  get bytes(): number {
    return this.textBytes + this.vectors.bytes;
  }

  /** In the order of their times. */
  get entries(): Entry[] {
    if (!this.isLinked) this.link();
    return this.inOrder;
  }

  /** Adds a memory, or takes a newer version of it. Its text never changes. */
  put({ vector, ...memory }: StoredMemory): void {
    const known = this.byId.get(memory.id);
    if (known) {
      known.memory = memory;
      this.vectors.set(known.slot, vector);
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
    for (const key of subjects)
      this.subjects.getOrInsertComputed(key, () => ({ count: 0, terms: key.split(' ') })).count++;
    this.words.add(entry.slot, terms);
    this.vectors.set(entry.slot, vector);
    this.textBytes += bytesOf(memory);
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
      this.vectors.set(slot);
      this.textBytes -= bytesOf(memory);
      for (const key of subjects) if (!--this.subjects.get(key)!.count) this.subjects.delete(key);
    }
    this.inOrder = this.inOrder.filter(({ memory }) => ids.has(memory.id));
    this.link();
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
