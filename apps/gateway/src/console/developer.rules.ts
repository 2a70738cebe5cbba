import type { Revision } from '@reach/catalog';
import { ADMIN_SCOPE, type Caller } from '@reach/contracts';

/** Whom the link of `reach dev` signs in: a person with every role, at the agent that administers, or else an operator. */
export function developerOf(revision: Revision): Caller {
  const { tenant, agents, settings } = revision;
  const person = { tenant, user: 'developer', roles: Object.keys(settings.roles) };
  const agent = agents.keys().find((name) => revision.scopesOf({ ...person, agent: name }).has(ADMIN_SCOPE));
  return agent ? { ...person, agent } : { tenant, agent: 'operator', operator: true };
}
