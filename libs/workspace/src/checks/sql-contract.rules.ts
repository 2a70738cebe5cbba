import { didYouMean, fieldsOf, propertiesOf, type Tool, valuesOf } from '@reach/catalog';
import { isObject, type Json, type SqlBackend, type SqlField } from '@reach/contracts';
import type { A_Expr, Node, ParseResult } from 'libpg-query';
import { allOf, isFuzzy, isLike, namesMadeIn, nodesOf, operatorOf, uncast, wordsIn } from './sql-tree.rules.ts';

interface Query {
  tool: Tool;
  /** The arguments behind $1, $2 and so on. */
  names: string[];
  /** The declared fields that a reference to a column may mean. */
  fieldsFor(column: unknown): [string, SqlField][];
}

const WRITES = ['InsertStmt', 'UpdateStmt', 'DeleteStmt', 'MergeStmt', 'intoClause', 'lockingClause'];

const argumentsIn = ({ names }: Query, tree: unknown) =>
  nodesOf(tree, 'ParamRef').flatMap(({ number = 0 }) => names[number - 1] ?? []);

function enumOf(schema: Json | undefined): Json[] | undefined {
  if (!isObject(schema)) return undefined;
  return Array.isArray(schema.enum) ? schema.enum : schema.const === undefined ? enumOf(schema.items) : [schema.const];
}

function faultsInPattern(query: Query, expression: A_Expr): string[] {
  const { match = {} } = query.tool.manifest.sql ?? {};
  const exact = nodesOf(expression, 'ColumnRef').flatMap((column) =>
    query.fieldsFor(column).filter(([, { fuzzy }]) => !fuzzy),
  );
  const raw = isLike(expression)
    ? argumentsIn(query, expression.rexpr).filter((name) => !Object.hasOwn(match, name))
    : [];
  return [
    ...exact.map(([name]) => `"${name}" may not be searched by pattern`),
    ...raw.map((name) => `:${name} is part of a pattern, so sql.match must say how it matches`),
  ];
}

/** A value that a field never has finds no rows, which a model would report as a fact. */
function faultsInComparison(query: Query, column: Node | undefined, other: Node | undefined): string[] {
  const [[field, declared] = [], ambiguous] = column && 'ColumnRef' in column ? query.fieldsFor(column) : [];
  const values = declared && !ambiguous && valuesOf(declared);
  if (!values || allOf(other, 'SubLink').length || allOf(other, 'FuncCall').length) return [];
  const isStrange = (value: Json) => value !== null && !values.includes(`${value as string}`);
  const { input_schema: schema, inject } = query.tool.manifest;
  const literals = nodesOf(other, 'A_Const').flatMap(({ sval }) => sval?.sval ?? []);
  const loose = argumentsIn(query, other).filter(
    (name) => !Object.hasOwn(inject, name) && (enumOf(propertiesOf(schema)[name])?.some(isStrange) ?? true),
  );
  return [
    ...literals.filter(isStrange).map((value) => `"${field}" is never '${value}'${didYouMean(value, values)}`),
    ...loose.map(
      (name) => `:${name} is compared with "${field}", so its schema needs an enum within: ${values.join(', ')}`,
    ),
  ];
}

/** How a parsed query breaks its backend's data contract. */
export function faultsInQuery(
  tool: Tool,
  { tables }: SqlBackend,
  { stmts = [] }: ParseResult,
  names: string[],
): string[] {
  const tree = stmts[0]?.stmt;
  if (stmts.length !== 1 || !tree || !('SelectStmt' in tree) || WRITES.some((key) => allOf(tree, key).length))
    return ['must be one SELECT that changes and locks nothing'];

  const ownTables = allOf<string>(tree, 'ctename');
  const used = nodesOf(tree, 'RangeVar').map(({ schemaname, relname = '', alias }) => ({
    name: schemaname ? `${schemaname}.${relname}` : relname,
    alias: alias?.aliasname ?? relname,
    table: !schemaname && Object.hasOwn(tables, relname) ? tables[relname] : undefined,
  }));
  const strangers = used.filter(({ name, table }) => !table && !ownTables.includes(name));
  if (strangers.length)
    return strangers.map(
      ({ name }) => `"${name}" is not one of the backend's tables${didYouMean(name, Object.keys(tables))}`,
    );

  const fieldsIn = (among: typeof used) => [...new Set(among.flatMap(({ table }) => table ?? []))].flatMap(fieldsOf);
  const fieldsFor = (column: unknown) => {
    const [name, qualifier] = wordsIn(column).reverse();
    const named = used.filter(({ alias, table }) => table && alias === qualifier);
    return fieldsIn(named.length ? named : used).filter(([field]) => field === name);
  };
  const query = { tool, names, fieldsFor };
  const made = new Set([...namesMadeIn(tree), ...used.map(({ alias }) => alias)]);
  const declared = fieldsIn(used).map(([name]) => name);
  const undeclared = nodesOf(tree, 'ColumnRef')
    .filter((column) => !allOf(column, 'A_Star').length && !fieldsFor(column).length)
    .flatMap((column) => wordsIn(column).slice(-1))
    .filter((name) => !made.has(name));

  const inExpressions = nodesOf(tree, 'A_Expr').flatMap((expression) => {
    if (isFuzzy(expression)) return faultsInPattern(query, expression);
    if (!['=', '<>'].includes(operatorOf(expression))) return [];
    const [left, right] = [uncast(expression.lexpr), uncast(expression.rexpr)];
    return [...faultsInComparison(query, left, right), ...faultsInComparison(query, right, left)];
  });
  return [
    ...new Set([
      ...undeclared.map((name) => `"${name}" is not a declared field${didYouMean(name, declared)}`),
      ...inExpressions,
    ]),
  ];
}
