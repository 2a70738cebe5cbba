import type { SqlField, SqlTable } from '@reach/contracts';

/** What can hold a colon without being a parameter, and then a parameter. */
const TOKEN =
  /--[^\n]*|\/\*.*?\*\/|\be'(?:[^'\\]|\\.|'')*'|'[^']*'|"[^"]*"|(\$(?:[a-z_]\w*)?\$).*?\1|::|(?<![\w\]]):([a-z_]\w*)|;/gis;

/** Turns each `:name` into `$n`, where n is the name's place in `names`, and drops a final semicolon. */
export function numberParameters(query: string): { text: string; names: string[] } {
  const names: string[] = [];
  const text = query.replace(TOKEN, (token, _tag, name: string | undefined, at: number) => {
    if (token === ';' && /^(\s|--[^\n]*(\n|$))*$/.test(query.slice(at + 1))) return '';
    if (name === undefined) return token;
    if (!names.includes(name)) names.push(name);
    return `$${names.indexOf(name) + 1}`;
  });
  return { text, names };
}

export const fieldsOf = (table: SqlTable): [name: string, SqlField][] =>
  Object.entries(table.fields).map(([name, field]) => [
    name,
    typeof field === 'string' ? { description: field, fuzzy: true } : field,
  ]);

export const valuesOf = ({ values }: SqlField): string[] | undefined =>
  Array.isArray(values) ? values : values && Object.keys(values);
