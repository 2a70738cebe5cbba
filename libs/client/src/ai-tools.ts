import { type Answer, modelView, stringifyJson, withBigInts } from '@reach/contracts';
import type { JSONSchema7, ToolSet } from 'ai';
import type { BaseClient } from './base-client.ts';
import type { AnyTools, ToolTypes, TurnOptions } from './types.ts';

/** An entry of `tools('mcp')`. */
export interface ToolDefinition {
  name: string;
  description: string;
  inputSchema: object;
}

/**
 * Tools for the AI SDK that run through the client. They check no arguments themselves: Agent-Reach does, and its
 * refusal tells the model what to change.
 */
export async function aiTools<Tools extends ToolTypes<Tools>>(
  typedClient: BaseClient<Tools>,
  definitions: ToolDefinition[],
  { waitForApproval = true, ...options }: TurnOptions = {},
): Promise<ToolSet> {
  const { jsonSchema, tool } = await import('ai');
  const client = typedClient as unknown as BaseClient<AnyTools>;
  const define = ({ name, description, inputSchema }: ToolDefinition) =>
    tool({
      description,
      inputSchema: jsonSchema<object>(withBigInts(inputSchema, Number) as JSONSchema7),
      // Left unset, OpenAI's Responses API makes optional arguments required.
      strict: false,
      async execute(input, { abortSignal }) {
        const signal = AbortSignal.any([abortSignal, options.signal].filter((one) => one !== undefined));
        const answer = await client[waitForApproval ? 'call' : 'submit'](name, input, { ...options, signal });
        // The SDK passes outputs to JSON.stringify.
        return withBigInts(answer, String) as Answer;
      },
      toModelOutput({ output }) {
        const { view, isError } = modelView(output);
        return { type: isError ? 'error-text' : 'text', value: stringifyJson(view) };
      },
    });
  return Object.fromEntries(definitions.map((definition) => [definition.name, define(definition)]));
}
