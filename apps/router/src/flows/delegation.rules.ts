import { objectionToCaller, type Revision } from '@reach/catalog';
import { type Caller, reachError, type ReachError } from '@reach/contracts';

/** Delegating may only narrow: the other agent holds no scope, and may use no tool, that the caller can't. */
export function objectionToDelegating(revision: Revision, caller: Caller, agent: string): ReachError | undefined {
  if (agent === caller.agent) return undefined;
  const delegate = { ...caller, agent };
  const refuse = (why: string) => reachError('forbidden', `The agent "${agent}" can't be delegated to: ${why}.`);
  const usable = revision.tools.filter((tool) => !objectionToCaller(tool, delegate));
  const holdsMore = !revision.scopesOf(delegate).isSubsetOf(revision.scopesOf(caller));
  if (holdsMore || usable.some((tool) => objectionToCaller(tool, caller)))
    return refuse(`it may do things that "${caller.agent}" may not`);
  // Any token but the requesting agent's may confirm, so the caller could confirm what its own delegate asks for.
  const confirmable = usable.find(({ manifest }) => manifest.approval?.by === 'requester');
  return confirmable && refuse(`it may use ${confirmable.name}, which the requester confirms`);
}
