import {
  didYouMean,
  echo,
  invalidArguments,
  objectionToCaller,
  type Revision,
  type Tool,
  unsafePathArguments,
} from '@reach/catalog';
import {
  type CallRequest,
  escapePointer,
  type FieldProblem,
  isObject,
  type Json,
  type JsonObject,
  MAX_REQUEST_NESTING,
  reachError,
  refuse,
  type RefusedCall,
  type RoutedCall,
} from '@reach/contracts';
import { deadlineOf } from '../runs/run.ts';
import { withoutAbsentNulls } from './absent-nulls.rules.ts';

/** The arguments as the tool takes them, or what is wrong with them. */
export function bindArguments(tool: Tool, given: Json): JsonObject | FieldProblem[] {
  if (!isObject(given)) {
    const expected = `an object, or a string that holds one as JSON nested at most ${MAX_REQUEST_NESTING} deep`;
    return [{ path: '', expected, received: echo(given) }];
  }
  const args = withoutAbsentNulls(given, tool.inputSchema);
  const injected = Object.keys(tool.manifest.inject).filter((name) => Object.hasOwn(args, name));
  if (injected.length) return injected.map((name) => ({ path: `/${escapePointer(name)}`, expected: 'no such field' }));
  const problems = tool.validateInput(args);
  if (!problems.length) problems.push(...unsafePathArguments(tool, args));
  return problems.length ? problems : args;
}

export function routeCall(request: CallRequest, revision: Revision): RoutedCall | RefusedCall {
  const { caller } = request;
  const tool = revision.findTool(request.tool);
  const routing = {
    ...request,
    tool: tool?.name ?? request.tool,
    revision: revision.id,
    deadline: deadlineOf(request, revision),
  };
  if (!tool) {
    const usable = revision.tools.filter((other) => !objectionToCaller(other, caller)).map(({ name }) => name);
    return refuse(
      routing,
      reachError('unknown_tool', `There is no tool "${request.tool}"${didYouMean(request.tool, usable) || '.'}`),
    );
  }
  const args = bindArguments(tool, request.arguments);
  if (!Array.isArray(args)) return { ...routing, arguments: args };
  // The details would describe the tool to a caller who may not know it.
  const objection = objectionToCaller(tool, caller);
  return refuse(routing, objection?.error ?? invalidArguments(args), objection?.rule);
}
