import { escapePointer, type FieldProblem, type JsonObject } from '@reach/contracts';
import { oncePer } from '@reach/runtime';
import { echo } from './schema-validator.ts';
import { Template } from './template.ts';
import type { Tool } from './tool.ts';

// Slashes are encoded, but some servers and proxies decode before they resolve dots, or ignore what follows a semicolon.
const LEAVES_ITS_SEGMENT = /^$|(^|[/\\])\.\.?([/\\;]|$)|\p{Cc}/u;

export const pathOf = oncePer((tool: Tool) => new Template(tool.manifest.http?.path ?? ''));

/** The arguments that would lead to another path than the manifest's. */
export function unsafePathArguments(tool: Tool, values: JsonObject): FieldProblem[] {
  return pathOf(tool).names.flatMap((name) => {
    const value = values[name];
    const isUnsafe = typeof value === 'object' || (typeof value === 'string' && LEAVES_ITS_SEGMENT.test(value));
    if (!isUnsafe) return [];
    const expected = 'a number, or text that is not empty and has no "." or ".." segment and no control character';
    return { path: `/${escapePointer(name)}`, expected, received: echo(value) };
  });
}
