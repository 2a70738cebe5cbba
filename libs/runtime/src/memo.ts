/** Computes once per object and forgets with it. Services use it to compile their part of a tool once per revision. */
export function oncePer<Key extends object, Value>(create: (key: Key) => Value): (key: Key) => Value {
  const values = new WeakMap<Key, Value>();
  return (key) => values.getOrInsertComputed(key, create);
}
