import { asText, type Tool } from '@reach/catalog';
import type { Json } from '@reach/contracts';
import { faultOf, isNumeric, type Parameter, parametersOf } from './parameters.rules.ts';
import { byLabel, byShape, isNegated, type Mention, normalise, numberIn, type Span, tokensOf } from './values.rules.ts';

/** What a text says about a tool's arguments. */
export interface Reading {
  /** Each argument's values. Several mean that the user must choose, or wants several calls. */
  values: Map<string, Json[]>;
  /** The text holds a code that fits nothing, such as a mistyped id. */
  hasStrayCode: boolean;
}

const overlaps = (a: Span, b: Span) => a.from < b.to && b.from < a.to;
const isCode = ({ text }: Span) => /\d/.test(text) && !/^\d{1,2}(st|nd|rd|th)?$/.test(text);

/** With nothing to go by but what is left over: one number for the one amount, one code for the one id. */
function byElimination(text: string, parameter: Parameter, open: Parameter[], left: Span[]): Mention[] {
  const numbers = left.flatMap((span) => numberIn(text, span, parameter));
  const amounts = open.filter(isNumeric);
  if (isNumeric(parameter)) return amounts.length === 1 ? numbers : [];
  const ids = open.filter((one) => one.isId && !one.pattern && !isNumeric(one));
  if (ids.length !== 1 || ids[0] !== parameter) return [];
  const codes = left.filter((span) => isCode(span) && !(amounts.length && numbers.some((one) => overlaps(one, span))));
  return codes.map((span) => ({ ...span, value: span.text }));
}

/** Only values that pass the schema are taken. `wanted` are the arguments that may be found by elimination. */
export function readArguments(tool: Tool, given: string, wanted: (parameter: Parameter) => boolean): Reading {
  const text = normalise(given);
  const parameters = parametersOf(tool);
  const values = new Map<string, Json[]>();
  const used: Span[] = [];
  const isFree = (span: Span) => !used.some((other) => overlaps(span, other));

  const take = (parameter: Parameter, mentions: Mention[]) => {
    const { name, isList } = parameter;
    const fitting = mentions.filter(
      (mention) => isFree(mention) && !faultOf(tool, name, isList ? [mention.value] : mention.value),
    );
    used.push(...fitting);
    const meant = fitting.filter((mention) => !isNegated(text, mention)).toSorted((a, b) => a.from - b.from);
    const distinct = [...new Map(meant.map(({ value }) => [asText(value), value])).values()];
    if (distinct.length) values.set(name, isList ? [distinct] : distinct);
  };
  const isShared = ({ pattern, format, options }: Parameter) =>
    parameters.filter(
      (other) =>
        `${other.pattern}${other.format}${asText(other.options ?? [])}` ===
        `${pattern}${format}${asText(options ?? [])}`,
    ).length > 1;
  const hasShape = ({ pattern, format, options }: Parameter) => Boolean(pattern ?? format ?? options);

  // Two arguments of one shape, such as two dates, can only be told apart by their names.
  const byShapeAlone = parameters.filter((one) => hasShape(one) && !isShared(one));
  for (const one of parameters) if (!byShapeAlone.includes(one)) take(one, byLabel(text, one));
  for (const one of byShapeAlone) take(one, byShape(text, one));
  for (const one of byShapeAlone) if (!values.has(one.name) && !one.pattern) take(one, byLabel(text, one));

  const open = parameters.filter((one) => wanted(one) && !values.has(one.name));
  for (const one of open) {
    const isOnlyOfItsShape = hasShape(one) && open.filter(hasShape).length === 1;
    take(one, isOnlyOfItsShape ? byShape(text, one) : byElimination(text, one, open, tokensOf(text).filter(isFree)));
  }
  return { values, hasStrayCode: tokensOf(text).some((span) => isFree(span) && isCode(span)) };
}
