import { getOrCreate } from '@reach/runtime';
import { termsOf } from './terms.rules.ts';

/** A part of a document. Each of its terms counts `weight` times. */
export interface Field {
  text: string;
  weight: number;
}

const SATURATION = 1.2;
const LENGTH_PENALTY = 0.75;

/** BM25F over documents that never change. The nth field of each document is compared in length with its like. */
export class LexicalIndex {
  readonly size: number;
  /** For each term, the documents that have it, and how strongly, from 0 to 1. */
  private readonly postings = new Map<string, { documents: number[]; strengths: number[] }>();

  constructor(documents: (string | Field[])[]) {
    this.size = documents.length;
    const analysed = documents.map((document) =>
      (typeof document === 'string' ? [{ text: document, weight: 1 }] : document).map(({ text, weight }) => ({
        terms: termsOf(text),
        weight,
      })),
    );
    const lengths = new Map<number, { terms: number; fields: number }>();
    const lengthAt = (position: number) => getOrCreate(lengths, position, () => ({ terms: 0, fields: 0 }));
    for (const fields of analysed) {
      fields.forEach(({ terms }, position) => {
        lengthAt(position).terms += terms.length;
        if (terms.length) lengthAt(position).fields++;
      });
    }
    analysed.forEach((fields, document) => {
      const counts = new Map<string, number>();
      fields.forEach(({ terms, weight }, position) => {
        const usual = lengthAt(position).terms / lengthAt(position).fields;
        const worth = weight / (1 - LENGTH_PENALTY + (LENGTH_PENALTY * terms.length) / usual);
        for (const term of terms) counts.set(term, (counts.get(term) ?? 0) + worth);
      });
      for (const [term, count] of counts) {
        const posting = getOrCreate(this.postings, term, () => ({ documents: [], strengths: [] }));
        posting.documents.push(document);
        posting.strengths.push(count / (count + SATURATION));
      }
    });
  }

  /** A score for each document, in their order: the share of the query that it matches, from 0 to 1. */
  scores(query: string): Float32Array {
    const scores = new Float32Array(this.size);
    const terms = [...new Set(termsOf(query))];
    const whole = terms.reduce((sum, term) => sum + this.rarity(term), 0);
    for (const term of terms) {
      const { documents, strengths } = this.postings.get(term) ?? { documents: [], strengths: [] };
      const share = this.rarity(term) / whole;
      for (let at = 0; at < documents.length; at++) scores[documents[at]!]! += share * strengths[at]!;
    }
    return scores;
  }

  private rarity(term: string): number {
    const holders = this.postings.get(term)?.documents.length ?? 0;
    return Math.log(1 + (this.size - holders + 0.5) / (holders + 0.5));
  }
}
