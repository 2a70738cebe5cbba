import {
  type Additions,
  type Backend,
  type Catalogued,
  Problem,
  type TenantDefinition,
  type ToolManifest,
} from '@reach/contracts';

/** A definition, and which of its parts came through the API. */
export type Draft = Pick<Catalogued, 'definition' | 'added'>;

/** The added parts themselves. */
export interface Extras {
  tools: ToolManifest[];
  backends: Record<string, Backend>;
  grants: Additions['grants'];
}

export const NO_ADDITIONS: Additions = { tools: [], backends: [], grants: {} };

export const isEmpty = ({ tools, backends, grants }: Additions): boolean =>
  !tools.length && !backends.length && !Object.keys(grants).length;

const only = <T>(record: Record<string, T>, keep: (name: string) => boolean) =>
  Object.fromEntries(Object.entries(record).filter(([name]) => keep(name)));

const scopesFor = (grants: Additions['grants'], role: string) => (Object.hasOwn(grants, role) && grants[role]) || [];

function withScopes(definition: TenantDefinition, change: (role: string, scopes: string[]) => string[]) {
  const roles = Object.entries(definition.settings.roles).map(
    ([name, role]) => [name, { ...role, scopes: change(name, role.scopes) }] as const,
  );
  return { ...definition.settings, roles: Object.fromEntries(roles) };
}

/** Takes a draft apart into what its workspace gave and what was added. */
function separate({ definition, added }: Draft): { base: TenantDefinition; extras: Extras } {
  const tools = new Set(added.tools);
  return {
    base: {
      ...definition,
      settings: withScopes(definition, (role, scopes) =>
        scopes.filter((one) => !scopesFor(added.grants, role).includes(one)),
      ),
      tools: definition.tools.filter(({ name }) => !tools.has(name)),
      backends: only(definition.backends, (name) => !added.backends.includes(name)),
    },
    extras: {
      tools: definition.tools.filter(({ name }) => tools.has(name)),
      backends: only(definition.backends, (name) => added.backends.includes(name)),
      grants: added.grants,
    },
  };
}

/** Where both have a part, the workspace has taken it over. A grant goes with its role. */
function combine(base: TenantDefinition, extras: Extras): Draft {
  const own = new Set(base.tools.map(({ name }) => name));
  const tools = extras.tools.filter(({ name }) => !own.has(name));
  const backends = only(extras.backends, (name) => !Object.hasOwn(base.backends, name));
  const grants: Additions['grants'] = {};
  const settings = withScopes(base, (role, scopes) => {
    const more = [...new Set(scopesFor(extras.grants, role))].filter((scope) => !scopes.includes(scope));
    if (more.length) grants[role] = more;
    return [...scopes, ...more];
  });
  return {
    definition: { ...base, settings, tools: [...base.tools, ...tools], backends: { ...base.backends, ...backends } },
    added: { tools: tools.map(({ name }) => name), backends: Object.keys(backends), grants },
  };
}

/** A workspace's definition, with what was added to the current one. */
export const keepingAdditions = (definition: TenantDefinition, current: Draft | undefined): Draft =>
  current && !isEmpty(current.added)
    ? combine(definition, separate(current).extras)
    : { definition, added: NO_ADDITIONS };

/** Throws a Problem for a part that is the workspace's, because its next apply would undo the change. */
export function changeAdditions(current: Draft, more: Extras, remove: Additions): Draft {
  const { base, extras } = separate(current);
  const refuse = (reason: Problem['reason'], names: string[], say: (name: string) => string) => {
    if (names[0] !== undefined) throw new Problem(reason, say(names[0]));
  };
  const named = { tools: more.tools.map(({ name }) => name), backends: Object.keys(more.backends) };
  const owned = { tools: new Set(base.tools.map(({ name }) => name)), backends: new Set(Object.keys(base.backends)) };
  for (const kind of ['tools', 'backends'] as const) {
    const added = new Set(current.added[kind]);
    refuse(
      'conflict',
      [...named[kind], ...remove[kind]].filter((name) => owned[kind].has(name)),
      (name) => `"${name}" is one of the workspace's ${kind}. Change it there.`,
    );
    refuse(
      'not_found',
      remove[kind].filter((name) => !added.has(name)),
      (name) => `"${name}" is not among the added ${kind}.`,
    );
  }
  const roles = Object.keys(base.settings.roles);
  refuse(
    'not_found',
    Object.keys(more.grants).filter((role) => !roles.includes(role)),
    (role) => `The tenant has no role "${role}".`,
  );
  for (const [role, scopes] of Object.entries(remove.grants))
    refuse(
      'not_found',
      scopes.filter((scope) => !scopesFor(extras.grants, role).includes(scope)),
      (scope) => `No grant gives ${scope} to "${role}".`,
    );

  const replaced = new Set([...named.tools, ...remove.tools]);
  const granted = (role: string) => [
    ...scopesFor(extras.grants, role).filter((scope) => !scopesFor(remove.grants, role).includes(scope)),
    ...scopesFor(more.grants, role),
  ];
  return combine(base, {
    tools: [...extras.tools.filter(({ name }) => !replaced.has(name)), ...more.tools],
    backends: { ...only(extras.backends, (name) => !remove.backends.includes(name)), ...more.backends },
    grants: Object.fromEntries(roles.map((role) => [role, granted(role)])),
  });
}
