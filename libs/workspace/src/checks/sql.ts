import { numberParameters, type Tool } from '@reach/catalog';
import type { Place } from '../finding.ts';
import { faultsInQuery } from './sql-contract.rules.ts';
import { nodesOf } from './sql-tree.rules.ts';
import { checkArgumentsExist } from './subject.ts';

export async function checkSql(tool: Tool, place: Place): Promise<void> {
  const { sql } = tool.manifest;
  if (!sql || tool.backend?.type !== 'sql') return;
  const fail = (message: string) => place.error(['sql', 'query'], `sql.query: ${message}`);
  const { text, names } = numberParameters(sql.query);
  checkArgumentsExist(tool, names, place, ['sql', 'query'], true);
  for (const name of Object.keys(sql.match)) {
    if (!names.includes(name)) place.error(['sql', 'match', name], `sql.match: the query has no :${name}`);
  }

  const { parse } = await import('libpg-query');
  const parsed = await parse(text).catch((error: Error) => fail(error.message));
  if (!parsed) return;
  if (nodesOf(parsed, 'ParamRef').some(({ number = 0 }) => number > names.length))
    fail('write :name for an argument, not $1');
  faultsInQuery(tool, tool.backend, parsed, names).forEach(fail);
}
