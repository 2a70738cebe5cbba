import { type Caller, reachError, type ReachError } from '@reach/contracts';
import { domainOf } from './domain.rules.ts';
import type { Revision } from './revision.ts';
import type { Tool } from './tool.ts';

/** The domain that limits and stop-loss go by: its own in domains.yaml, or else the first part of its name. */
export const policyDomainOf = (tool: Tool): string => domainOf(tool) ?? tool.name.replace(/\..*/, '');

/** Why this caller may not use the tool at all, whatever the arguments. Such a tool is not described to it either. */
export function objectionToCaller(tool: Tool, caller: Caller): { rule: string; error: ReachError } | undefined {
  const forbid = (rule: string, message: string) => ({ rule, error: reachError('forbidden', message) });
  const agent = caller.operator ? undefined : tool.revision.agents.get(caller.agent);
  if (!agent) return forbid('agents', `The tenant has no agent "${caller.agent}".`);
  if (agent.require_user && caller.user === undefined) {
    return forbid('require_user', `The agent "${caller.agent}" must act for a user, and its token names none.`);
  }
  if (!tool.isBuiltIn && agent.actions?.includes(tool.manifest.category) === false)
    return forbid('actions', `The agent "${caller.agent}" may not ${tool.manifest.category}.`);
  if (!tool.isBuiltIn && agent.domains?.includes(policyDomainOf(tool)) === false)
    return forbid('domains', `${tool.name} is outside the domains of the agent "${caller.agent}".`);
  const held = tool.revision.scopesOf(caller);
  const missing = tool.manifest.auth_scopes.filter((scope) => !held.has(scope));
  if (!missing.length) return undefined;
  const holders = caller.user === undefined ? 'the agent does not hold' : 'the agent and the user do not both hold';
  return forbid('auth_scopes', `${tool.name} needs ${missing.join(', ')}, which ${holders}.`);
}

/** For an endpoint. An operator holds them all, even in a tenant that doesn't exist yet. */
export function holdsScope(revision: Revision | undefined, caller: Caller, scope: string): boolean {
  if (caller.operator || !revision) return caller.operator ?? false;
  const lacksUser = caller.user === undefined && revision.agents.get(caller.agent)?.require_user;
  return !lacksUser && revision.scopesOf(caller).has(scope);
}
