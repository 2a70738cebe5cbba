/**
 * A limit that lanes share. One may use all that the others leave, and an equal part or `least` whatever they hold.
 * Nothing is taken back, so lanes that fill up in turn exceed the total by the logarithm of their number, until they drain.
 */
export class SharedLimit {
  used = 0;
  holders = 0;

  constructor(
    readonly total: number,
    readonly least = 1,
  ) {}
}

/** What one lane holds of a limit. */
export class Share {
  private held = 0;

  constructor(private readonly shared: SharedLimit) {}

  get limit(): number {
    const { total, least, used, holders } = this.shared;
    return Math.max(least, total - used + this.held, Math.ceil(total / (this.held ? holders : holders + 1)));
  }

  get room(): number {
    return Math.max(0, this.limit - this.held);
  }

  /** Above 1 when it holds more than it may. */
  get load(): number {
    return this.held / this.limit;
  }

  add(amount: number): void {
    this.shared.holders += Math.sign(this.held + amount) - Math.sign(this.held);
    this.shared.used += amount;
    this.held += amount;
  }
}
