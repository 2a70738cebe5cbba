const SATURATION = 1.2;
const LENGTH_PENALTY = 0.75;

/** BM25 over documents that come and go. Each is known by a small number, its slot. */
export class WordIndex {
  private readonly postings = new Map<string, { slots: number[]; counts: number[] }>();
  private readonly lengths: number[] = [];
  private size = 0;
  private totalLength = 0;

  add(slot: number, terms: string[]): void {
    for (const term of terms) {
      const { slots, counts } = this.postings.getOrInsertComputed(term, () => ({ slots: [], counts: [] }));
      if (slots.at(-1) === slot) counts[counts.length - 1]!++;
      else counts[slots.push(slot) - 1] = 1;
    }
    this.lengths[slot] = terms.length;
    this.totalLength += terms.length;
    this.size++;
  }

  remove(slot: number, terms: string[]): void {
    for (const term of new Set(terms)) {
      const { slots, counts } = this.postings.get(term)!;
      counts.splice(slots.indexOf(slot), 1);
      slots.splice(slots.indexOf(slot), 1);
      if (!slots.length) this.postings.delete(term);
    }
    this.totalLength -= terms.length;
    this.size--;
  }

  /** For each slot, the share of the query that it matches, from 0 to 1. */
  scores(weights: Map<string, number>): Float32Array {
    const scores = new Float32Array(this.lengths.length);
    const usualLength = this.totalLength / this.size;
    const wanted = [...weights].map(([term, weight]) => {
      const { slots, counts } = this.postings.get(term) ?? { slots: [], counts: [] };
      return { slots, counts, rarity: weight * Math.log((this.size + 1) / (slots.length + 0.5)) };
    });
    const whole = wanted.reduce((sum, { rarity }) => sum + rarity, 0);
    for (const { slots, counts, rarity } of wanted) {
      for (let at = 0; at < slots.length; at++) {
        const slot = slots[at]!;
        const damping = SATURATION * (1 - LENGTH_PENALTY + (LENGTH_PENALTY * this.lengths[slot]!) / usualLength);
        scores[slot]! += ((rarity / whole) * counts[at]!) / (counts[at]! + damping);
      }
    }
    return scores;
  }
}
