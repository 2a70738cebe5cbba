import { asText, SUMMARY_EXPRESSIONS } from '@reach/catalog';
import {
  type Aggregate,
  isObject,
  type Json,
  type JsonObject,
  parseStored,
  stringifyJson,
  type View,
} from '@reach/contracts';
import { oncePer } from '@reach/runtime';
import { namesIn } from './view.rules.ts';

type Figure = (output: Json) => Json;

/** Every value that the names lead to, through any lists on the way. */
function valuesAt(value: Json | undefined, names: string[]): Json[] {
  if (Array.isArray(value)) return value.flatMap((item) => valuesAt(item, names));
  const [name, ...rest] = names;
  if (name === undefined) return value === undefined || value === null ? [] : [value];
  return isObject(value) && Object.hasOwn(value, name) ? valuesAt(value[name], rest) : [];
}

const isNumeric = (value: Json): value is number | bigint => typeof value === 'number' || typeof value === 'bigint';

/** Hides binary fractions' noise, so that 0.1 and 0.2 make 0.3. */
const tidy = (value: number) => (Number.isInteger(value) ? value : Number(value.toPrecision(14)));

function sum(values: Json[]): number | bigint | null {
  if (!values.every(isNumeric)) return null;
  if (values.some((value) => !Number.isInteger(Number(value))))
    return tidy(values.reduce<number>((total, value) => total + Number(value), 0));
  return values.reduce<bigint>((total, value) => total + BigInt(value), 0n);
}

/** Text is compared as text, which suits ISO dates. */
function extreme(values: Json[], beats: (a: number | bigint | string, b: number | bigint | string) => boolean): Json {
  if (!values.every(isNumeric) && !values.every((value) => typeof value === 'string')) return null;
  return (values as (number | bigint | string)[]).reduce((best, value) => (beats(value, best) ? value : best));
}

const AGGREGATE: Record<Aggregate, (values: Json[]) => Json> = {
  count: (values) => values.length,
  count_by: (values) => Object.fromEntries([...Map.groupBy(values, asText)].map(([key, all]) => [key, all.length])),
  sum,
  mean: (values) => (values.every(isNumeric) ? tidy(Number(sum(values)) / values.length) : null),
  min: (values) => extreme(values, (a, b) => a < b),
  max: (values) => extreme(values, (a, b) => a > b),
};

function compile(figure: View['summary'][string]): Figure {
  if (typeof figure === 'string') {
    const evaluate = SUMMARY_EXPRESSIONS.compile(figure);
    return (output) => evaluate({ output });
  }
  const [[aggregate, pointer]] = Object.entries(figure) as [[Aggregate, string]];
  const names = namesIn(pointer);
  return (output) => {
    const values = valuesAt(output, names);
    // A sum of 0 over a masked field would be a false statement.
    return values.length || aggregate === 'count' ? AGGREGATE[aggregate](values) : null;
  };
}

const figuresOf = oncePer((view: View) =>
  Object.entries(view.summary).map(([name, figure]) => [name, compile(figure)] as const),
);

function compute(figure: Figure, output: Json): Json {
  try {
    // CEL has values that JSON lacks, such as timestamps.
    return parseStored(stringifyJson(figure(output)));
  } catch {
    return null;
  }
}

/** A figure that can't be computed, say on a masked field, is null. */
export function summarize(output: Json, view: View): JsonObject | undefined {
  const figures = figuresOf(view);
  if (!figures.length) return undefined;
  return Object.fromEntries(figures.map(([name, figure]) => [name, compute(figure, output)]));
}

/** Beside the output's own fields, unless it has none or has a summary of its own. */
export function withSummary(output: Json, summary: Json): Json {
  if (isObject(output) && !Object.hasOwn(output, 'summary')) return { summary, ...output };
  return { summary, [Array.isArray(output) ? 'items' : 'value']: output };
}
