import {
  type DecidedCall,
  type GrantedCall,
  isObject,
  type Verdict,
  type JsonObject,
  reachError,
  refuse,
  type RefusedCall,
  type RoutedCall,
} from '@reach/contracts';
import { oncePer } from '@reach/runtime';
import { objectionToCaller } from '../access.rules.ts';
import { CALL_EXPRESSIONS } from '../expression.ts';
import type { Revision } from '../revision.ts';
import type { Tool } from '../tool.ts';
import { ACCESS_EXPRESSIONS, type AccessVariables, accessVariables } from './variables.ts';

export interface Reason {
  rule: string;
  reason: string;
}

export interface Allowed {
  tool: Tool;
  call: GrantedCall;
  /** Why a person must approve it first. */
  waits?: Reason;
  /** Decimal amounts, by budget. */
  spends: [budget: string, amount: string][];
}

const policyOf = oncePer(({ name, manifest }: Tool) => {
  const { conditions = [], approval, spends = {}, argument_scopes: argumentScopes = {} } = manifest;
  return {
    inject: CALL_EXPRESSIONS.compileAll(manifest.inject),
    masks: Object.entries(manifest.mask),
    argumentScopes: Object.entries(argumentScopes),
    conditions: conditions.map((given) => {
      const { require, message } = typeof given === 'string' ? { require: given, message: undefined } : given;
      return {
        holds: ACCESS_EXPRESSIONS.compileCondition(require),
        message: message ?? `A condition of ${name} does not allow this call.`,
      };
    }),
    // Only a clear "no" spares the approval: a `when` that can't be evaluated asks for it.
    when: approval?.when === undefined ? undefined : ACCESS_EXPRESSIONS.compile(approval.when),
    spends: Object.entries(spends).map(([budget, source]) => ({
      budget,
      amountIn: ACCESS_EXPRESSIONS.compile(source),
    })),
  };
});

function attempt<T>(evaluate: () => T): T | undefined {
  try {
    return evaluate();
  } catch {
    return undefined;
  }
}

/** Fifteen digits drop the noise of binary arithmetic, so that 0.1 + 0.2 spends 0.3. */
function asAmount(value: unknown): string | undefined {
  if (typeof value === 'bigint') return value >= 0n ? `${value}` : undefined;
  if (typeof value === 'string') return /^\d{1,30}(\.\d{1,30})?$/.test(value) ? value : undefined;
  if (typeof value !== 'number' || !Number.isFinite(value) || value < 0) return undefined;
  return `${Number.isInteger(value) ? value : Number(value.toPrecision(15))}`;
}

function reasonToWait(tool: Tool, variables: () => AccessVariables): Reason | undefined {
  if (tool.risk === 'high') return { rule: 'risk_level', reason: `${tool.name} is high risk.` };
  if (tool.isWrite && tool.manifest.batch) return { rule: 'batch', reason: `${tool.name} changes many records.` };
  const { when } = policyOf(tool);
  if (!when || attempt(() => when(variables())) === false) return undefined;
  return { rule: 'approval.when', reason: `${tool.name} needs approval for these arguments.` };
}

/** What the manifest and the caller's roles say about a call, before any quota or look-up. */
export function judge(tool: Tool, call: RoutedCall): Allowed | RefusedCall {
  const { caller, session, arguments: args } = call;
  const forbid = (rule: string, message: string) => refuse(call, reachError('forbidden', message), rule);
  const objection = objectionToCaller(tool, caller);
  if (objection) return refuse(call, objection.error, objection.rule);

  const policy = policyOf(tool);
  const held = tool.revision.scopesOf(caller);
  for (const [name, scope] of policy.argumentScopes) {
    if (Object.hasOwn(args, name) && !held.has(scope))
      return forbid(`argument_scopes.${name}`, `The argument "${name}" needs the scope ${scope}. Leave it out.`);
  }
  const injected: JsonObject | undefined = attempt(() => policy.inject({ args, caller: { ...caller, session } }));
  if (!injected)
    return forbid('inject', `${tool.name} needs something that this call lacks, such as a user or a session.`);

  let computed: AccessVariables | undefined;
  const variables = () => (computed ??= accessVariables(tool, call, { ...args, ...injected }));
  for (const [index, { holds, message }] of policy.conditions.entries()) {
    if (!holds(variables())) return forbid(`conditions.${index}`, message);
  }
  const spends: Allowed['spends'] = [];
  for (const { budget, amountIn } of policy.spends) {
    const amount = asAmount(attempt(() => amountIn(variables())));
    if (amount === undefined)
      return forbid(`spends.${budget}`, `The call gives no amount of zero or more for the budget "${budget}".`);
    spends.push([budget, amount]);
  }

  const { owner } = tool.manifest;
  const ifOwner = owner && !(owner.unless_scope !== undefined && held.has(owner.unless_scope));
  const grant = {
    rule: ifOwner ? 'owner' : policy.conditions.length ? 'conditions' : 'auth_scopes',
    injected,
    masks: policy.masks.flatMap(([pointer, scope]) => (held.has(scope) ? [] : pointer)),
    ifOwner: ifOwner || undefined,
  };
  return { tool, call: { ...call, grant }, waits: reasonToWait(tool, variables), spends };
}

/** A call as it was routed, without what has been decided about it since. */
export function undecided(call: RoutedCall): RoutedCall {
  const { grant: _grant, hold: _hold, ...routed } = call as RoutedCall & { grant?: unknown; hold?: unknown };
  return routed;
}

/** What a revision would say to a recorded call, whatever was said at the time. */
export function verdictOf(revision: Revision, call: DecidedCall): Verdict {
  const tool = revision.findTool(call.tool);
  if (!tool) return { verdict: 'deny', rule: 'unknown_tool', reason: `There is no tool "${call.tool}".` };
  const args = call.arguments;
  if (!isObject(args) || tool.validateInput(args).length)
    return { verdict: 'deny', rule: 'input_schema', reason: "The arguments don't fit the tool." };
  const judged = judge(tool, { ...call, arguments: args });
  if ('refusal' in judged)
    return { verdict: 'deny', rule: judged.refusal.rule ?? '', reason: judged.refusal.error.message };
  return judged.waits ? { verdict: 'approval', ...judged.waits } : { verdict: 'allow', rule: judged.call.grant.rule };
}
