import type { Tool } from '@reach/catalog';
import {
  type GrantedCall,
  type Omission,
  type Outcome,
  reachError,
  type Result,
  stringifyJson,
} from '@reach/contracts';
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

/** An outcome as one caller sees it. */
export function present(tool: Tool, outcome: Outcome, call: GrantedCall): Presentation {
  if (outcome.status !== 'succeeded') return outcome;
  const { status, unusable } = outcome;
  const leaveOut = (reason: Omission['reason'], message: string): Presentation => ({
    status,
    omitted: [{ path: '', reason, message }],
  });
  if (unusable) return leaveOut('invalid_output', `The backend's answer is ${unusable}.`);
  if (outcome.output === undefined) return { status };

  const { output, masked } = applyMasks(outcome.output, call.grant.masks);
  const limit = tool.revision.settings.max_inline_bytes;
  const bytes = Buffer.byteLength(stringifyJson(output));
  if (bytes > limit) return leaveOut('too_large', `The output has ${bytes} bytes, and a result holds ${limit}.`);
  return { status, output, omitted: masked.length ? masked.map((path) => ({ path, reason: 'masked' })) : undefined };
}
