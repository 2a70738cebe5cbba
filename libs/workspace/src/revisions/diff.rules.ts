import { type Change, escapePointer, isObject, type Json, type TenantDefinition } from '@reach/contracts';
import { isDeepStrictEqual } from 'node:util';
import { inTurns } from '../turns.ts';
import { breaksBetween, promisesOf } from './versions.rules.ts';

type Named = Map<string, unknown>;

const byName = (items: { name: string }[] = []): Named => new Map(items.map((item) => [item.name, item]));
const byKey = (record: object = {}): Named => new Map(Object.entries(record));

/** A definition's parts by kind, in the order in which a reviewer wants them. */
function partsOf(definition: TenantDefinition | undefined): Record<string, Named> {
  const { roles, agents, ...settings } = definition?.settings ?? {};
  const documents = Object.entries(definition?.documents ?? {}).flatMap(([backend, files]) =>
    Object.entries(files).map(([path, text]): [string, string] => [`${backend}/${path}`, text]),
  );
  return {
    role: byKey(roles),
    agent: byKey(agents),
    setting: byKey(settings),
    backend: byKey(definition?.backends),
    tool: byName(definition?.tools),
    flow: byName(definition?.flows),
    domains: byKey(definition?.domains),
    channels: byKey(definition?.channels),
    document: new Map(documents),
  };
}

function fieldChanges(before: unknown, after: unknown, path = ''): NonNullable<Change['fields']> {
  if (isDeepStrictEqual(before, after)) return [];
  if (!isObject(before) || !isObject(after)) return [{ path, before: before as Json, after: after as Json }];
  const [old, current] = [byKey(before), byKey(after)];
  return [...new Set([...old.keys(), ...current.keys()])].flatMap((key) =>
    fieldChanges(old.get(key), current.get(key), `${path}/${escapePointer(key)}`),
  );
}

export async function changesBetween(before: TenantDefinition | undefined, after: TenantDefinition): Promise<Change[]> {
  const earlier = partsOf(before);
  const changes: Change[] = [];
  for (const [kind, parts] of Object.entries(partsOf(after))) {
    const old = earlier[kind] ?? new Map();
    // A new tenant's settings are mostly defaults.
    if (!before && ['setting', 'domains', 'channels'].includes(kind)) continue;
    const changeOf = (name: string): Change | undefined => {
      if (!old.has(name) || !parts.has(name)) return { kind, name, action: old.has(name) ? 'removed' : 'added' };
      const fields = fieldChanges(old.get(name), parts.get(name));
      if (!fields.length) return undefined;
      if (kind === 'document') return { kind, name, action: 'changed' };
      const [was, is] = [before, after].map((one) => (kind === 'tool' && one ? promisesOf(one).get(name) : undefined));
      const breaking = was && is ? breaksBetween(was, is) : [];
      return { kind, name, action: 'changed', fields, ...(breaking.length && { breaking }) };
    };
    for await (const name of inTurns([...new Set<string>([...old.keys(), ...parts.keys()])].sort())) {
      const change = changeOf(name);
      if (change) changes.push(change);
    }
  }
  return changes;
}
