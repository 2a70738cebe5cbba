import { stringifyJson } from '@reach/contracts';

/** Controls, and marks that hide or reorder text. */
const MISLEADING = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;

const escape = (mark: string) =>
  mark.replaceAll(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

/** An agent's text must not be able to redraw the terminal of the person who judges it. */
export const printLine = (text: string): void => console.log(text.replaceAll(MISLEADING, escape));

export const printJson = (value: unknown): void => stringifyJson(value, 2).split('\n').forEach(printLine);

/** A label and its text on each line; those without text are left out. */
export function printFields(fields: [label: string, text: string | undefined][]): void {
  const width = Math.max(...fields.map(([label]) => label.length)) + 2;
  for (const [label, text] of fields) if (text !== undefined) printLine(label.padEnd(width) + text);
}

export const whoOf = ({ agent, user }: { agent: string; user?: string }): string =>
  user === undefined ? agent : `${agent} for ${user}`;

export const withQuery = (path: string, query: Record<string, string | undefined>): string =>
  `${path}?${new URLSearchParams(Object.entries(query).filter((entry): entry is [string, string] => entry[1] !== undefined)).toString()}`;
