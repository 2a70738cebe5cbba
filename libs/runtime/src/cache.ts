import { LRUCache } from 'lru-cache';

/** A bounded cache that is filled as a Map is. */
export class Cache<Key extends {}, Value extends {}> extends LRUCache<Key, Value> {
  getOrInsertComputed(key: Key, create: (key: Key) => NoInfer<Value>): Value {
    let value = this.get(key);
    if (value === undefined) this.set(key, (value = create(key)));
    return value;
  }
}
