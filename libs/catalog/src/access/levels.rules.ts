import { digest, type Level, type Quotas, type Subjects } from '@reach/contracts';
import type { Revision } from '../revision.ts';

export interface QuotaLevel {
  /** Where tenant.yaml sets these quotas. */
  path: string;
  /** Unique in the installation. */
  key: string;
  /** As a sentence begins. */
  who: string;
  quotas: Quotas;
}

export const WHO: Record<Level, string> = {
  tenant: 'The tenant',
  agent: 'This agent',
  user: 'This user',
  session: 'This session',
};

/** Names one level of a caller. Without a user it is the agent's, and without a session the agent and user's. */
export function keyAt(level: Level, { tenant, agent, user, session }: Subjects): string {
  if (level === 'tenant') return tenant;
  if (level === 'user' && user !== undefined) return `${tenant}::${digest(user)}`;
  if (level !== 'session' || (user ?? session) === undefined) return `${tenant}:${agent}`;
  return `${tenant}:${agent}:${digest(user, session)}`;
}

/** The quotas that apply to a caller, from the narrowest level to the tenant's. */
export function quotaLevelsOf({ settings, agents }: Revision, subjects: Subjects): QuotaLevel[] {
  const { agent, user, session } = subjects;
  const { per_agent: perAgent, per_user: perUser, per_session: perSession } = settings.quotas;
  const levels: QuotaLevel[] = [];
  const add = (level: Level, path: string, quotas: Quotas) =>
    levels.push({ path, key: keyAt(level, subjects), who: WHO[level], quotas });

  if (perSession && session !== undefined) add('session', 'quotas.per_session', perSession);
  if (perUser && user !== undefined) add('user', 'quotas.per_user', perUser);
  const own = agent === undefined ? undefined : agents.get(agent)?.quotas;
  if (own) add('agent', `agents.${agent}.quotas`, { ...perAgent, ...own });
  else if (perAgent && agent !== undefined) add('agent', 'quotas.per_agent', perAgent);
  add('tenant', 'quotas', settings.quotas);
  return levels;
}
