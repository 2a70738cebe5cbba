import { type Change, type Json, type Plan, type PolicyChanges, stringifyJson } from '@reach/contracts';
import { styleText } from 'node:util';
import { count } from './check.ts';

const MARKS = { added: ['green', '+'], removed: ['red', '-'], changed: ['yellow', '~'] } as const;
const MAX_VALUE_LENGTH = 160;
const MAX_NAMED = 10;
const MAX_CALLS = 20;

const some = (names: string[]) =>
  names.slice(0, MAX_NAMED).join(', ') + (names.length > MAX_NAMED ? ` and ${names.length - MAX_NAMED} more` : '');

/** Two long values, each from a little before where they part. */
function excerpts(...values: (Json | undefined)[]): string[] {
  const [a = '', b = ''] = values.map((value) => (value === undefined ? '(none)' : stringifyJson(value)));
  let same = 0;
  while (same < a.length && a[same] === b[same]) same++;
  const from = Math.max(a.length, b.length) > MAX_VALUE_LENGTH ? Math.max(0, same - 30) : 0;
  const to = from + MAX_VALUE_LENGTH;
  return [a, b].map((text) => `${from ? '…' : ''}${text.slice(from, to)}${text.length > to ? '…' : ''}`);
}

function fieldText({ path, before, after }: NonNullable<Change['fields']>[number]): string {
  const label = path ? `${path.slice(1)}: ` : '';
  if (Array.isArray(before) && Array.isArray(after)) {
    const [was, is] = [before, after].map((list) => new Set(list.map((item) => stringifyJson(item)))) as [
      Set<string>,
      Set<string>,
    ];
    const items = [
      ...[...is.difference(was)].map((item) => `+ ${item}`),
      ...[...was.difference(is)].map((item) => `- ${item}`),
    ];
    if (items.length) return label + items.join(', ');
  }
  return label + excerpts(before, after).join(' → ');
}

function changeLines({ kind, name, action, fields = [], breaking = [] }: Change): string[] {
  const [colour, mark] = MARKS[action];
  return [
    styleText(colour, `${mark} ${kind} ${name}`),
    ...fields.map((field) => `    ${fieldText(field)}`),
    ...breaking.map((reason) => styleText('red', `    breaking: ${reason}`)),
  ];
}

function replayLines({ replayed, changed, changes }: PolicyChanges): string[] {
  if (!replayed) return [];
  const lines = changes
    .slice(0, MAX_CALLS)
    .map(
      ({ request_id: id, agent, tool, from, to }) =>
        `    ${id} (${agent}, ${tool}): ${from.verdict} → ${to.verdict} by ${to.rule}`,
    );
  const more = changed > lines.length ? [`    and ${changed - lines.length} more`] : [];
  return [`Of ${count(replayed, 'recent call')}, ${changed} would be decided differently.`, ...lines, ...more];
}

/** A plan as a reviewer reads it. */
export function planText(tenant: string, { changes, findings, added, replay }: Plan): string {
  const tally = [...Map.groupBy(changes, ({ action }) => action)].map(([action, all]) => `${all.length} ${action}`);
  const kept = [
    ...added.backends.map((name) => `backend ${name}`),
    ...Object.entries(added.grants).map(([role, scopes]) => `${scopes.join(' and ')} for the role ${role}`),
    ...added.tools.map((name) => `tool ${name}`),
  ];
  return [
    styleText('bold', `${tenant}: ${tally.join(', ') || 'no changes'}`),
    ...changes.flatMap(changeLines),
    ...(kept.length ? [`Kept, because they were added through the API: ${some(kept)}`] : []),
    ...(replay ? replayLines(replay) : []),
    ...findings
      .filter(({ severity }) => severity === 'error')
      .map(({ subject, message }) => styleText('red', `error: ${subject}: ${message}`)),
  ].join('\n');
}
