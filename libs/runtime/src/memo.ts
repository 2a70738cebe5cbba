interface Store<Key, Value> {
  get(key: Key): NoInfer<Value> | undefined;
  set(key: Key, value: Value): unknown;
}

export function getOrCreate<Key, Value>(
  store: Store<Key, Value>,
  key: Key,
  create: (key: Key) => Value,
): NonNullable<Value> {
  let value = store.get(key);
  if (value === undefined) store.set(key, (value = create(key)));
  return value as NonNullable<Value>;
}

/** Computes once per object and forgets with it. Services use it to compile their part of a tool once per revision. */
export function oncePer<Key extends object, Value>(create: (key: Key) => Value): (key: Key) => Value {
  const values = new WeakMap<Key, Value>();
  // It is asked many times for each call, and `getOrCreate` meets too many kinds of store to be quick.
  return (key) => values.get(key) ?? getOrCreate(values, key, create);
}
