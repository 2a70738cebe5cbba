import { CALL_EXPRESSIONS, objectionToCaller, type Tool } from '@reach/catalog';
import { type DecidedCall, reachError, refuse, type RoutedCall } from '@reach/contracts';
import { oncePer } from '@reach/runtime';

const injectionOf = oncePer((tool: Tool) => CALL_EXPRESSIONS.compileAll(tool.manifest.inject));

export const needsApproval = (call: RoutedCall, rule: string, why: string): DecidedCall =>
  refuse(
    call,
    reachError('forbidden', `${why}, so it needs a person's approval, which this installation can't ask for.`),
    rule,
  );

/** What the manifest and the caller's roles say about a call, before any quota. */
export function decideByPolicy(tool: Tool, call: RoutedCall): DecidedCall {
  const { caller, session } = call;
  const objection = objectionToCaller(tool, caller);
  if (objection) return refuse(call, objection.error, objection.rule);
  if (tool.risk === 'high') return needsApproval(call, 'risk_level', `${tool.name} is high risk`);
  if (tool.isWrite && tool.manifest.batch) return needsApproval(call, 'batch', `${tool.name} changes many records`);

  const held = tool.revision.scopesOf(caller);
  const masks = Object.entries(tool.manifest.mask).flatMap(([pointer, scope]) => (held.has(scope) ? [] : pointer));
  try {
    const injected = injectionOf(tool)({ args: call.arguments, caller: { ...caller, session } });
    return { ...call, grant: { rule: 'auth_scopes', injected, masks } };
  } catch {
    const message = `${tool.name} needs something that this call lacks, such as a user or a session.`;
    return refuse(call, reachError('forbidden', message), 'inject');
  }
}
