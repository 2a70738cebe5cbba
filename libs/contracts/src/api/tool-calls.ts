import { z } from 'zod';
import { digest } from '../digest.ts';
import { parseInput, Problem } from '../errors.ts';
import { stringifyJson } from '../json.ts';
import { Identifier } from '../names.ts';
import { type Answer, modelView, withBigInts } from './model-view.ts';

/** `openai` is Chat Completions, which many other providers speak too. */
export const Provider = z.enum(['openai', 'openai-responses', 'anthropic', 'gemini']);
export type Provider = z.infer<typeof Provider>;

/** One call in a model's message. Gemini may give it no id. */
export interface ToolCall {
  id?: string;
  name: string;
  arguments?: unknown;
}

export interface AnsweredCall {
  call: ToolCall;
  answer: Answer;
}

const MAX_CALLS = 128;

const Items = z.array(z.looseObject({}));
const named = { name: Identifier, arguments: z.unknown().optional() };
const ChatMessage = z.object({
  role: z.literal('assistant'),
  tool_calls: z.array(z.object({ id: z.string(), function: z.object(named) })).nullish(),
});
const FunctionCallItem = z.object({ call_id: z.string(), ...named });
const AnthropicMessage = z.object({ content: z.union([z.string(), Items]) });
const ToolUse = z.object({ id: z.string(), name: Identifier, input: z.unknown().optional() });
const GeminiCall = z.object({ id: z.string().nullish(), name: Identifier, args: z.unknown().optional() });
// The Python SDK writes its fields in snake case, and unset ones as null.
const GeminiContent = z.object({
  parts: z.array(z.object({ functionCall: GeminiCall.nullish(), function_call: GeminiCall.nullish() })),
});

const READERS: Record<Provider, (message: unknown) => ToolCall[]> = {
  openai: (message) =>
    (parseInput(ChatMessage, message).tool_calls ?? []).map((one) => ({ id: one.id, ...one.function })),
  'openai-responses': (output) =>
    parseInput(Items, output)
      .filter(({ type }) => type === 'function_call')
      .map((item) => parseInput(FunctionCallItem, item))
      .map(({ call_id, ...call }) => ({ id: call_id, ...call })),
  anthropic(message) {
    const { content } = parseInput(AnthropicMessage, message);
    return (typeof content === 'string' ? [] : content)
      .filter(({ type }) => type === 'tool_use')
      .map((block) => parseInput(ToolUse, block))
      .map(({ input, ...call }) => ({ ...call, arguments: input }));
  },
  gemini: (content) =>
    parseInput(GeminiContent, content)
      .parts.flatMap((part) => part.functionCall ?? part.function_call ?? [])
      .map(({ id, name, args }) => ({ id: id ?? undefined, name, arguments: args })),
};

/** The calls in what a model answered. Throws a Problem if that isn't in the provider's format. */
export function toolCallsIn(provider: Provider, message: unknown): ToolCall[] {
  const calls = READERS[provider](message);
  const ids = calls.flatMap(({ id }) => id ?? []);
  if (calls.length > MAX_CALLS) throw new Problem('too_large', `A message may hold ${MAX_CALLS} tool calls.`);
  if (new Set(ids).size < ids.length) {
    throw new Problem('invalid_request', "Two tool calls have the same id, so their results couldn't be told apart.");
  }
  return calls;
}

/** The messages that go into the conversation next. Each result names the id of its own call. */
export function toolMessages(provider: Provider, answered: AnsweredCall[]): object[] {
  if (!answered.length) return [];
  const results = answered.map(({ call: { id, name }, answer }) => {
    const { view, isError } = modelView(answer);
    return { id, name, view, isError, text: stringifyJson(view) };
  });
  switch (provider) {
    case 'openai':
      return results.map(({ id, text }) => ({ role: 'tool', tool_call_id: id, content: text }));
    case 'openai-responses':
      return results.map(({ id, text }) => ({ type: 'function_call_output', call_id: id, output: text }));
    case 'anthropic': {
      const content = results.map(({ id, text, isError }) => ({
        type: 'tool_result',
        tool_use_id: id,
        content: text,
        is_error: isError,
      }));
      return [{ role: 'user', content }];
    }
    case 'gemini': {
      // Gemini reads a response's numbers as doubles, which would round a long id.
      const parts = results.map(({ id, name, view, isError }) => ({
        functionResponse: { id, name, response: { [isError ? 'error' : 'output']: withBigInts(view, String) } },
      }));
      return [{ role: 'user', parts }];
    }
  }
}

/** Providers' ids can recur, such as `call_0`, so a call's request id comes from its turn's as well. */
export const requestIdOf = (turn: string, call: ToolCall, index: number): string => digest(turn, call.id ?? index);
