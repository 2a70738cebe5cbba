import type { Tool } from '@reach/catalog';
import { type GrantedCall, type Omission, type Outcome, reachError, type Result } from '@reach/contracts';
import { budgetOf, bytesOf, isForProgram } from './budget.rules.ts';
import { fit } from './fit.rules.ts';
import { applyMasks } from './mask.rules.ts';

export type Presentation = Pick<Result, 'status' | 'output' | 'omitted' | 'error'>;

/** Holds an answer to the tool's schema. A write with an unusable answer has still succeeded. */
export function checkOutput(tool: Tool, outcome: Outcome): Outcome {
  if (outcome.status !== 'succeeded') return outcome;
  const { output = null } = outcome;
  // Without the values, which the caller might not be allowed to see.
  const details = outcome.unusable ? [] : tool.validateOutput(output).map(({ path, expected }) => ({ path, expected }));
  const cannotBeMasked = typeof output === 'string' && Object.keys(tool.manifest.mask).length > 0;
  const unusable =
    outcome.unusable ??
    (details.length ? "not what the tool's output schema describes" : cannotBeMasked ? 'not JSON' : undefined);
  if (!unusable) return outcome;
  if (tool.isWrite) return { status: 'succeeded', unusable };
  return {
    status: 'failed',
    error: reachError('invalid_output', `The backend's answer is ${unusable}.`, details.length ? { details } : {}),
  };
}

/** An outcome as one caller sees it. Masks come first, so that no summary or page can tell what they hide. */
export function present(tool: Tool, outcome: Outcome, { id, origin, grant }: GrantedCall): Presentation {
  if (outcome.status !== 'succeeded') return outcome;
  const { status, unusable } = outcome;
  if (unusable)
    return {
      status,
      omitted: [{ path: '', reason: 'invalid_output', message: `The backend's answer is ${unusable}.` }],
    };
  if (outcome.output === undefined) return { status };

  const { output: whole, masked } = applyMasks(outcome.output, grant.masks);
  const hidden = masked.map((path): Omission => ({ path, reason: 'masked' }));
  const budget = budgetOf(tool, origin);
  const view = isForProgram(origin) ? undefined : tool.manifest.view;
  if (!view && bytesOf(whole) <= Math.min(budget.bytes, budget.tokens ?? Infinity))
    return { status, output: whole, omitted: hidden.length ? hidden : undefined };
  if (isForProgram(origin)) {
    const message = `The output is larger than the ${budget.bytes} bytes that a result holds.`;
    return { status, omitted: [{ path: '', reason: 'too_large', message, page: { request_id: id } }] };
  }
  const { output, omitted } = fit(whole, view, budget, id);
  return { status, output, omitted: hidden.length || omitted.length ? [...hidden, ...omitted] : undefined };
}
