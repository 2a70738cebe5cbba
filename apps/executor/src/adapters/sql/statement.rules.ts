import { asText, fieldsOf, numberParameters, type Tool, tuningOf } from '@reach/catalog';
import {
  isObject,
  type Json,
  type JsonObject,
  type SqlBackend,
  type SqlBinding,
  stringifyJson,
} from '@reach/contracts';
import { oncePer } from '@reach/runtime';

const quote = (name: string) => `"${name.replaceAll('"', '""')}"`;

const PATTERNS: Record<SqlBinding['match'][string], (text: string) => string> = {
  contains: (text) => `%${text}%`,
  starts_with: (text) => `${text}%`,
  ends_with: (text) => `%${text}`,
};

export interface Row {
  json: string | null;
  /** In the first row: a name that several columns have. */
  repeated: string | null;
}

export interface Statement {
  text: string;
  maxRows: number;
  valuesFor: (args: JsonObject) => unknown[];
  /** What the contract says of the fields among these columns. */
  meaningsOf: (columns: string[]) => JsonObject;
}

/** JSON would keep only the last column of a name. The replace spares the function escapes that text can't hold. */
const REPEATED_COLUMN = String.raw`CASE WHEN row_number() OVER () = 1 THEN (
  SELECT key FROM json_object_keys(replace(json, '\u', '\t')::json) key GROUP BY key HAVING count(*) > 1 LIMIT 1) END`;

function parameter(value: Json): unknown {
  if (Array.isArray(value)) return value.map(parameter);
  return isObject(value) ? stringifyJson(value) : value;
}

/**
 * Each table that the query names is shadowed by its declared fields, so even `SELECT *` sees no others.
 * Rows come as JSON text. One row beyond the limit shows that there are more, and rows past the size limit are null.
 */
export const statementOf = oncePer((tool: Tool): Statement => {
  const { query, match, max_rows: maxRows } = tool.manifest.sql as SqlBinding;
  const { text, names } = numberParameters(query);
  const tables = Object.entries((tool.backend as SqlBackend).tables).filter(([name]) =>
    new RegExp(`(?<![\\w$])${name.replace(/\W/g, '.+')}(?![\\w$])`, 'i').test(text),
  );
  const views = tables.map(
    ([name, table]) =>
      `${quote(name)} AS NOT MATERIALIZED (SELECT ${Object.keys(table.fields).map(quote).join(', ')} FROM ${quote(table.schema)}.${quote(name)})`,
  );
  const fields = Map.groupBy(
    tables.flatMap(([, table]) => fieldsOf(table)),
    ([name]) => name,
  );
  return {
    maxRows,
    text: `${views.length ? `WITH ${views.join(', ')}` : ''}
      SELECT CASE WHEN sum(octet_length(json)) OVER (ROWS UNBOUNDED PRECEDING) <= ${tuningOf(tool).max_response_bytes} THEN json END AS json,
        ${REPEATED_COLUMN} AS repeated
      FROM (SELECT to_json(found.*)::text AS json FROM (\n${text}\n) found LIMIT ${maxRows + 1}) limited`,
    valuesFor: (args) =>
      names.map((name) => {
        const value = (Object.hasOwn(args, name) ? args[name] : null) ?? null;
        const how = Object.hasOwn(match, name) && match[name];
        return how && value !== null ? PATTERNS[how](asText(value).replace(/[\\%_]/g, '\\$&')) : parameter(value);
      }),
    meaningsOf: (columns) =>
      Object.fromEntries(
        columns.flatMap((column) => {
          // Where two tables have the name, nothing tells which is meant.
          const [[, field] = [], other] = fields.get(column) ?? [];
          if (!field || other) return [];
          const { description, values } = field;
          return [[column, values ? { description, values } : description]];
        }),
      ),
  };
});

/** The HTTP status that stands for a SQLSTATE. A fault of one query must not open the breaker of all. */
export function statusFor(code: string): number {
  if (code === '57014') return 504;
  if (code.startsWith('28')) return 401;
  if (code === '42501' || code === '25006') return 403;
  if (/^(08|40|53|57|55P03)/.test(code)) return 503;
  return /^(58|XX)/.test(code) ? 500 : 400;
}
