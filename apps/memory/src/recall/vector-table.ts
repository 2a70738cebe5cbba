import type { Vector } from '@reach/search';

const GROWTH = 1.5;

/** One model's vectors by slot. They lie in one block, which is several times faster to scan than an array for each. */
export class VectorTable {
  /** The sum of all vectors, and how many there are. */
  sum?: Vector;
  count = 0;
  private rows = new Float32Array(0);
  private readonly filled: boolean[] = [];

  get bytes(): number {
    return this.rows.byteLength;
  }

  has(slot: number): boolean {
    return this.filled[slot] === true;
  }

  /** Without a vector, empties the slot. */
  set(slot: number, vector?: Vector): void {
    const sum = (this.sum ??= vector && new Float32Array(vector.length));
    this.count += Number(vector !== undefined) - Number(this.has(slot));
    this.filled[slot] = vector !== undefined;
    if (!sum) return;
    const from = slot * sum.length;
    if (from >= this.rows.length) {
      const grown = new Float32Array(Math.ceil(GROWTH * (slot + 1)) * sum.length);
      grown.set(this.rows);
      this.rows = grown;
    }
    for (let at = 0; at < sum.length; at++) {
      const value = vector?.[at] ?? 0;
      sum[at]! += value - this.rows[from + at]!;
      this.rows[from + at] = value;
    }
  }

  /** For each slot, its dot product with the query, or 0 if that is negative or the slot is empty. */
  similarities(query: Vector): Float32Array {
    const { rows } = this;
    const width = query.length;
    const products = new Float32Array(this.filled.length);
    const slots = Math.min(products.length, Math.floor(rows.length / width));
    // Four rows at a time share each load from the query, and their additions overlap.
    for (let slot = 0; slot < slots; slot += 4) {
      const first = slot * width;
      const second = Math.min(slot + 1, slots - 1) * width;
      const third = Math.min(slot + 2, slots - 1) * width;
      const fourth = Math.min(slot + 3, slots - 1) * width;
      let a = 0;
      let b = 0;
      let c = 0;
      let d = 0;
      for (let at = 0; at < width; at++) {
        const value = query[at]!;
        a += value * rows[first + at]!;
        b += value * rows[second + at]!;
        c += value * rows[third + at]!;
        d += value * rows[fourth + at]!;
      }
      products[first / width] = Math.max(0, a);
      products[second / width] = Math.max(0, b);
      products[third / width] = Math.max(0, c);
      products[fourth / width] = Math.max(0, d);
    }
    return products;
  }
}
