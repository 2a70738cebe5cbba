import { BusySet } from '@reach/runtime';
import { describeFinished } from './finished-above.rules.ts';

/** Tracks one partition's records, which finish in any order, and knows the offset below which all have. */
export class Watermark {
  // It keeps the order of insertion, which is the order of offsets.
  private readonly unfinished = new BusySet<number>();
  private next?: number;

  /** Whether this offset comes after all that were begun. One that doesn't means that the partition was rewound. */
  isAhead(offset: number): boolean {
    return offset >= (this.next ?? 0);
  }

  begin(offset: number): void {
    this.unfinished.add(offset);
    this.next = offset + 1;
  }

  finish(offset: number): void {
    this.unfinished.delete(offset);
  }

  get committable(): number | undefined {
    return this.unfinished.first() ?? this.next;
  }

  /** What to commit along with that offset. */
  get metadata(): string | undefined {
    return describeFinished(this.unfinished.items(), this.next ?? 0);
  }
}
