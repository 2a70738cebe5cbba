import type { CallToolResult } from '@modelcontextprotocol/client';
import { valueAt } from '@reach/catalog';
import { isObject, type Json, parseJson } from '@reach/contracts';
import { type Answer, ok } from '../adapter.ts';
import { readBody } from '../http/response.rules.ts';

/** JSON-RPC's codes for a request that was not run: unparsed, invalid, an unknown method, invalid parameters. */
const NOT_RUN = new Set([-32700, -32600, -32601, -32602]);

/** The SDK writes with JSON.stringify, which takes no bigint. */
export function forTheWire(value: Json): unknown {
  if (typeof value === 'bigint') return JSON.rawJSON(`${value}`);
  if (Array.isArray(value)) return value.map(forTheWire);
  return isObject(value)
    ? Object.fromEntries(Object.entries(value).map(([key, item]) => [key, forTheWire(item)]))
    : value;
}

/** The SDK rounds long integers, so they are read again from the response: JSON, or server-sent events. */
function exactContent(response: string): Json | undefined {
  if (!/\d{16}/.test(response)) return undefined;
  const dataOf = (event: string) => Array.from(event.matchAll(/^data:(.*)/gm), ([, line]) => line).join('\n');
  const messages = /^\s*\{/.test(response) ? [response] : response.split(/\r?\n\r?\n/).map(dataOf);
  const last = messages.findLast((message) => message.includes('"structuredContent"'));
  return last && valueAt(parseJson(last), '/result/structuredContent');
}

/** Servers report any exception as `isError`, also one that came after a write. */
export function answerOf({ content, structuredContent, isError }: CallToolResult, response: string): Answer {
  const texts = content.flatMap((block) => (block.type === 'text' ? block.text : []));
  const text = texts.join('\n');
  if (isError) return { status: 422, headers: {}, body: { message: text }, refusal: 'doubtful' };
  if (structuredContent !== undefined) return ok(exactContent(response) ?? (structuredContent as Json));
  return texts.length === content.length
    ? { ...ok(null), ...readBody(Buffer.from(text)) }
    : ok({ content: content as Json });
}

export const answerToError = (code: number, message: string): Answer => ({
  status: NOT_RUN.has(code) ? 400 : 500,
  headers: {},
  body: { code, message },
});
