import { fillersOf, isFiller, spellingsOf, termsOf } from './terms.rules.ts';

/** A part of a document. Each of its terms counts `weight` times. */
export interface Field {
  /** Or its `termsOf`, for a caller that splits many texts a few at a time. */
  text: string | string[];
  weight: number;
  /** The share of that weight which a term has here, if some say less than others. */
  shareOf?: (term: string) => number;
}

const SATURATION = 1.2;
const USUAL_LENGTH_PENALTY = 0.75;
/** A word that is in two documents of three is not thereby a common word. */
const SMALLEST_SAMPLE = 20;
const FILLER_WORTH = 0.6;
const VALUE = /^(\d+|[a-z])$/;

/** BM25F over documents that never change. The nth field of each document is compared in length with its like. */
export class LexicalIndex {
  readonly size: number;
  private withFillers = 0;
  /** For each term, the documents that have it, and how strongly, from 0 to 1. */
  private readonly postings = new Map<string, { documents: number[]; strengths: number[] }>();

  /** `lengthPenalty`, from 0 to 1, is how far a long field counts as wordy rather than as saying more. */
  constructor(documents: (string | Field[])[], lengthPenalty = USUAL_LENGTH_PENALTY) {
    this.size = documents.length;
    const analysed = documents.map((document) =>
      (typeof document === 'string' ? [{ text: document, weight: 1 }] : document).map(
        ({ text, ...field }): Omit<Field, 'text'> & { terms: string[] } => ({
          terms: typeof text === 'string' ? termsOf(text) : text,
          ...field,
        }),
      ),
    );
    const lengths = new Map<number, { terms: number; fields: number }>();
    const lengthAt = (position: number) => lengths.getOrInsertComputed(position, () => ({ terms: 0, fields: 0 }));
    for (const fields of analysed) {
      fields.forEach(({ terms }, position) => {
        lengthAt(position).terms += terms.length;
        if (terms.length) lengthAt(position).fields++;
      });
    }
    analysed.forEach((fields, document) => {
      const counts = new Map<string, number>();
      fields.forEach(({ terms, weight, shareOf }, position) => {
        const usual = lengthAt(position).terms / lengthAt(position).fields;
        const worth = weight / (1 - lengthPenalty + (lengthPenalty * terms.length) / usual);
        for (const term of terms) counts.set(term, (counts.get(term) ?? 0) + worth * (shareOf?.(term) ?? 1));
      });
      if (counts.keys().some(isFiller)) this.withFillers++;
      for (const [term, count] of counts) {
        const posting = this.postings.getOrInsertComputed(term, () => ({ documents: [], strengths: [] }));
        posting.documents.push(document);
        posting.strengths.push(count / (count + SATURATION));
      }
    });
  }

  /** A score for each document, in their order, from 0 to 1. Scores of short and long queries are comparable. */
  scores(query: string): Float32Array {
    const scores = new Float32Array(this.size);
    // A number or a letter that no document has is an id or an amount. It says nothing of what is wanted.
    const terms = [...new Set(termsOf(query))].filter((term) => this.postings.has(term) || !VALUE.test(term));
    const scale = Math.sqrt(terms.length) * this.rarity(1);
    for (const term of terms) {
      const { documents, strengths } = this.postings.get(term) ?? { documents: [], strengths: [] };
      const worth = this.rarity(documents.length) / scale;
      for (let at = 0; at < documents.length; at++) scores[documents[at]!]! += worth * strengths[at]!;
    }
    // Only for documents that were given with their fillers, and only to choose among those that match anyway.
    for (const filler of new Set(fillersOf(query))) {
      const { documents, strengths } = this.postings.get(filler) ?? { documents: [], strengths: [] };
      const worth = (FILLER_WORTH * this.rarity(documents.length, this.withFillers)) / scale;
      documents.forEach((document, at) => (scores[document] &&= scores[document] + worth * strengths[at]!));
    }
    for (let at = 0; at < scores.length; at++) if (scores[at]) scores[at] = Math.tanh(scores[at]!);
    return scores;
  }

  /** The words of the query that a document has, the rarest first. */
  matches(query: string): (document: number) => string[] {
    const known = spellingsOf(query)
      .entries()
      .map(([term, spelling]) => ({ spelling, documents: this.postings.get(term)?.documents ?? [] }))
      .toArray()
      .sort((a, b) => a.documents.length - b.documents.length);
    return (document) => known.filter(({ documents }) => documents.includes(document)).map(({ spelling }) => spelling);
  }

  private rarity(holders: number, size = Math.max(this.size, SMALLEST_SAMPLE)): number {
    return Math.log(1 + (size - holders + 0.5) / (holders + 0.5));
  }
}
