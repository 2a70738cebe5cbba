import { isObject, type Json } from '../json.ts';
import { Identifier } from '../names.ts';

/** What a compact listing offers in place of the tools that it doesn't define. It is no tool, only a wrapper. */
export const CALL_TOOL = 'reach_call_tool';

/** The call inside a call of `reach_call_tool`; any other call as it is. */
export function unwrapCall(tool: string, args: Json): { tool: string; args: Json | undefined } {
  const name = tool === CALL_TOOL && isObject(args) && Identifier.safeParse(args.name).data;
  return name ? { tool: name, args: args.arguments } : { tool, args };
}
