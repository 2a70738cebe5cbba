const FEWEST_DELETES = 256;

/**
 * A Map for entries that come and go with each call.
 * V8 links each table that a Map has outgrown to the next. Once one is in the old generation, all later ones and all that
 * they ever held stay until a full collection. A fresh Map now and then cuts that chain.
 */
export class BusyMap<Key, Value> {
  private map = new Map<Key, Value>();
  private deletes = 0;

  get size(): number {
    return this.map.size;
  }

  has(key: Key): boolean {
    return this.map.has(key);
  }

  get(key: Key): Value | undefined {
    return this.map.get(key);
  }

  getOrInsertComputed(key: Key, create: (key: Key) => Value): Value {
    return this.map.getOrInsertComputed(key, create);
  }

  set(key: Key, value: Value): void {
    this.map.set(key, value);
  }

  delete(key: Key): void {
    if (!this.map.delete(key) || ++this.deletes < Math.max(FEWEST_DELETES, this.map.size)) return;
    this.map = new Map(this.map);
    this.deletes = 0;
  }

  /** The oldest key. */
  first(): Key | undefined {
    return this.map.keys().next().value;
  }

  /** A copy, oldest first. */
  entries(): [Key, Value][] {
    return [...this.map];
  }
}

/** A Set, for the same purpose. */
export class BusySet<Item> extends BusyMap<Item, void> {
  add(item: Item): void {
    this.set(item);
  }

  items(): Item[] {
    return this.entries().map(([item]) => item);
  }
}
