import { type Flow, type JsonObject, ToolManifest } from '@reach/contracts';
import { CALLER_FIELDS, type CallVariables, Expressions } from './expression.ts';

/** No tenant's backend can have this name. */
export const FLOW_BACKEND = '(flow)';

export interface FlowVariables extends CallVariables {
  /** The steps that have ended or been skipped, each with `status`, `output`, `error` and `reply`. */
  steps: JsonObject;
}

export const FLOW_EXPRESSIONS = new Expressions<FlowVariables>({ args: 'map', caller: CALLER_FIELDS, steps: 'map' });

/** A flow as callers see it. It has no risk of its own, because each step is judged for itself. */
export function manifestOfFlow({ steps: _, output: __, reply: ___, ...fields }: Flow): ToolManifest {
  return { ...ToolManifest.parse({ ...fields, risk_level: 'low', backend: 'none' }), backend: FLOW_BACKEND };
}
