import { isObject, type Json, pointerSegments } from '@reach/contracts';
import { oncePer } from '@reach/runtime';
import { propertiesOf, type Tool } from '../tool.ts';

export const REDACTED = '[redacted]';

const SECRET_NAME =
  /(password|passwd|passphrase|secret|authorization|(api|private|secret)[_-]?key|(access|refresh|auth|id)[_-]?token|card[_-]?number|cvv|cvc)$|^token$/i;

const sensitivePathsOf = oncePer(({ manifest }: Tool): string[][] => [
  ...(manifest.sensitive ?? []).map(pointerSegments),
  ...Object.entries(propertiesOf(manifest.input_schema))
    .filter(([, schema]) => isObject(schema) && (schema.writeOnly === true || schema.format === 'password'))
    .map(([name]) => [name]),
]);

function redactAt(value: Json, paths: string[][]): Json {
  if (typeof value !== 'object' || value === null) return value;
  const isList = Array.isArray(value);
  const entries = Object.entries<Json>(value).map(([key, child]): [string, Json] => {
    // As in a mask, a field's name passes through lists.
    const below = paths.flatMap((path) =>
      path[0] === key || path[0] === '*' ? [path.slice(1)] : isList ? [path] : [],
    );
    return [key, SECRET_NAME.test(key) || below.some(({ length }) => !length) ? REDACTED : redactAt(child, below)];
  });
  return isList ? entries.map(([, child]) => child) : Object.fromEntries(entries);
}

/** Arguments as records show them. Without their tool, or their structure, nobody can tell which are sensitive. */
export function redact(tool: Tool | undefined, args: Json): Json {
  if (!isObject(args)) return REDACTED;
  return redactAt(args, tool ? sensitivePathsOf(tool) : [['*']]);
}

export const isSensitive = (tool: Tool, name: string): boolean =>
  (redactAt({ [name]: null }, sensitivePathsOf(tool)) as Record<string, Json>)[name] === REDACTED;
