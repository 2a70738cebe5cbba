import { objectionToCaller, type Revision } from '@reach/catalog';
import { type Caller, reachError, type ReachError } from '@reach/contracts';

/** Delegating may only narrow: the other agent holds no scope, and may use no tool, that the caller can't. */
export function objectionToDelegating(revision: Revision, caller: Caller, agent: string): ReachError | undefined {
  const delegate = { ...caller, agent };
  const isNarrower =
    revision.scopesOf(delegate).isSubsetOf(revision.scopesOf(caller)) &&
    revision.tools.every((tool) => objectionToCaller(tool, delegate) || !objectionToCaller(tool, caller));
  return isNarrower
    ? undefined
    : reachError(
        'forbidden',
        `The agent "${agent}" may do things that "${caller.agent}" may not, so it can't be delegated to.`,
      );
}
