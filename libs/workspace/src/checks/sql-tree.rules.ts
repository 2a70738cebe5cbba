import type { A_Expr, Node, String as PgString } from 'libpg-query';

type NodeOf<Type extends string> = Extract<Node, Record<Type, unknown>>[Type];

/** Every value under this key in a tree from PostgreSQL's parser, at any depth. */
export function allOf<Value = unknown>(tree: unknown, key: string): Value[] {
  if (typeof tree !== 'object' || tree === null) return [];
  return Object.entries(tree).flatMap(([name, child]) => [
    ...(name === key ? [child as Value] : []),
    ...allOf<Value>(child, key),
  ]);
}

export const nodesOf = <Type extends 'RangeVar' | 'ColumnRef' | 'A_Expr' | 'ParamRef' | 'ResTarget' | 'A_Const'>(
  tree: unknown,
  type: Type,
) => allOf<NodeOf<Type>>(tree, type);

export const wordsIn = (tree: unknown): string[] => allOf<PgString>(tree, 'String').flatMap(({ sval }) => sval ?? []);

/** The names that the query itself gives to columns and tables. */
export const namesMadeIn = (tree: unknown): string[] => [
  ...nodesOf(tree, 'ResTarget').flatMap(({ name }) => name ?? []),
  ...['aliasname', 'ctename', 'colname'].flatMap((key) => allOf<string>(tree, key)),
  ...['colnames', 'aliascolnames', 'funcname'].flatMap((key) => wordsIn(allOf(tree, key))),
];

export const operatorOf = ({ name }: A_Expr): string => wordsIn(name).at(-1) ?? '';

/** LIKE and ILIKE, regular expressions and SIMILAR TO, prefixes, full text, and trigrams. */
export const isFuzzy = (expression: A_Expr): boolean =>
  /^(!?~~?\*?|\^@|@@|<<?%|%>>?|<->)$/.test(operatorOf(expression));

export const isLike = (expression: A_Expr): boolean => operatorOf(expression).includes('~~');

/** The node without the casts around it. */
export const uncast = (node: Node | undefined): Node | undefined =>
  node && 'TypeCast' in node ? uncast(node.TypeCast.arg) : node;
