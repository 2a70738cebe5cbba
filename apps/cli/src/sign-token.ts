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

/** The key is read once, since that may mean opening the database. */
export async function signTokens(data: string | undefined, identities: IdentityOptions[], ttlMs: number) {
  const callers = identities.map(callerOf);
  return withKey(data, (key) => Promise.all(callers.map((caller) => issueToken(key, caller, ttlMs))));
}

export const signToken = async (options: IdentityOptions, ttlMs: number): Promise<string> =>
  (await signTokens(options.data, [options], ttlMs))[0] as string;
