import { type Caller, Identifier, Name, parseInput, TenantId } from '@reach/contracts';
import { InstallationKey, issueToken } from '@reach/identity';
import { z } from 'zod';
import { DEFAULT_DATA, type IdentityOptions } from './options.ts';

const Identity = z.object({
  tenant: TenantId,
  agent: Name,
  user: Identifier.optional(),
  role: z.array(Name).optional(),
});

/** --data wins; otherwise a cluster's variables, and then the default data folder. */
export async function withKey<T>(data: string | undefined, use: (key: InstallationKey) => Promise<T>): Promise<T> {
  const { REACH_KEY_FILE: keyFile, REACH_DATABASE_URL: databaseUrl } = process.env;
  if (data !== undefined || !(keyFile || databaseUrl)) return use(await InstallationKey.inFolder(data ?? DEFAULT_DATA));
  if (keyFile) return use(await InstallationKey.fromFile(keyFile));
  const { openDatabase, sharedKey } = await import('./node/cluster.ts');
  const database = await openDatabase(databaseUrl ?? '');
  try {
    return await use(await sharedKey(database, undefined));
  } finally {
    await database.close();
  }
}

function callerOf(options: IdentityOptions): Caller {
  const { operator, agent: givenAgent = operator ? 'operator' : undefined } = options;
  if (!options.tenant) throw new Error('Name the tenant with --tenant.');
  if (!givenAgent) throw new Error('Name the agent with --agent.');
  if (options.role && !options.user)
    throw new Error("--role gives a user's roles, so it needs --user. An agent's roles are in tenant.yaml.");
  const { tenant, agent, user, role } = parseInput(Identity, { ...options, agent: givenAgent });
  return { tenant, agent, user, roles: role, operator };
}

export async function signToken(options: IdentityOptions, ttlMs: number): Promise<string> {
  const caller = callerOf(options);
  return withKey(options.data, (key) => issueToken(key, caller, ttlMs));
}

/** By tenant. The key is read once, since that may mean opening the database. */
export function signOperatorTokens(data: string | undefined, tenants: string[], ttlMs: number) {
  return withKey(data, async (key) => {
    const tokens = new Map<string, string>();
    for (const tenant of tenants)
      tokens.set(tenant, await issueToken(key, callerOf({ tenant, operator: true }), ttlMs));
    return tokens;
  });
}
