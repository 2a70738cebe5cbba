import { type CallToolResult, isCallToolResult } from '@modelcontextprotocol/server';
import { type Answer, isObject, type JsonObject, modelView, stringifyJson, withBigInts } from '@reach/contracts';

/** The SDK writes with JSON.stringify, which throws on a bigint but keeps the digits of raw JSON. */
export const forSdk = <T>(value: T): T => withBigInts(value, (digits) => JSON.rawJSON(digits)) as T;

/** An output that is MCP content itself, with an image, a sound or a resource in it. */
function mediaIn({ output }: JsonObject): CallToolResult['content'] | undefined {
  const result = { content: isObject(output) && output.content };
  if (!Array.isArray(result.content) || !isCallToolResult(result)) return undefined;
  return result.content.some(({ type }) => type !== 'text') ? result.content : undefined;
}

export function toolResultOf(answer: Answer): CallToolResult {
  const { view, isError } = modelView(answer);
  const media = mediaIn(view);
  const { content: _, ...rest } = media ? (view.output as JsonObject) : {};
  const shown = media ? { ...view, output: rest } : view;
  return forSdk({
    content: [...(media ?? []), { type: 'text', text: stringifyJson(shown) }],
    structuredContent: shown,
    isError,
  });
}
