import type { Json, JsonObject, RoutedCall } from '@reach/contracts';
import { CALLER_FIELDS, type CallVariables, Expressions } from '../expression.ts';
import type { Tool } from '../tool.ts';

export interface AccessVariables extends CallVariables {
  scopes: string[];
}

export const ACCESS_VARIABLES = { args: 'map', caller: CALLER_FIELDS, scopes: 'list<string>' };

/** What `conditions`, `approval.when` and `spends` see. */
export const ACCESS_EXPRESSIONS = new Expressions<AccessVariables>(ACCESS_VARIABLES);

/** What `owner` sees. */
export const OWNER_EXPRESSIONS = new Expressions<AccessVariables & { body: Json }>({
  ...ACCESS_VARIABLES,
  body: 'dyn',
});

export const accessVariables = (tool: Tool, { caller, session }: RoutedCall, args: JsonObject): AccessVariables => ({
  args,
  caller: { ...caller, session },
  scopes: [...tool.revision.scopesOf(caller)],
});
