import { isObject, type Json, MIB, stringifyJson } from '@reach/contracts';
import { Cache } from '@reach/runtime';
import type { Liquid, Template } from 'liquidjs';
import { createRequire } from 'node:module';
import { asText } from '../template.ts';

/** A template could not be filled in. */
export class TemplateFault extends Error {
  constructor(
    message: string,
    /** The variable that had no value, if that was the cause. */
    readonly missing?: string,
  ) {
    super(message);
  }
}

let engine: Liquid | undefined;
const parsed = new Cache<string, Template[]>({ max: 5000 });

/** Loaded on first use, because most tenants have no template. */
function liquid(): Liquid {
  if (engine) return engine;
  const library = createRequire(import.meta.url)('liquidjs') as typeof import('liquidjs');
  engine = new library.Liquid({
    strictVariables: true,
    strictFilters: true,
    lenientIf: true,
    ownPropertyOnly: true,
    timezoneOffset: 0,
    renderLimit: 1000,
    memoryLimit: 16 * MIB,
    outputEscape: (value: Json | undefined) => (value === undefined ? '' : asText(value)),
  });
  // These read the server's files.
  for (const tag of ['include', 'render', 'layout']) delete engine.tags[tag];
  engine.registerFilter('json', (value: unknown, indent?: number) => stringifyJson(value, indent));
  return engine;
}

const parse = (source: string) => parsed.getOrInsertComputed(source, () => liquid().parse(source));

/** The value without fields that are null or blank, so that they count as missing. */
export function withoutBlanks(value: Json | undefined): Json | undefined {
  if (value === null || (typeof value === 'string' && !value.trim())) return undefined;
  if (Array.isArray(value)) return value.map((item) => withoutBlanks(item) ?? item);
  if (!isObject(value)) return value;
  const fields = Object.entries(value).map(([name, child]) => [name, withoutBlanks(child)] as const);
  return Object.fromEntries(fields.filter(([, child]) => child !== undefined)) as Json;
}

/** Throws TemplateFault. A field that may be absent needs `| default` or `{% if %}`. */
export function renderTemplate(source: string, variables: object): string {
  try {
    return liquid().renderSync(parse(source), withoutBlanks(variables as Json) as object) as string;
  } catch (error) {
    const { message } = error as Error;
    throw new TemplateFault(message, /^undefined variable: (.*?), line:/.exec(message)?.[1]);
  }
}

/** Why the template can never work with these variables, if it can't. */
export function faultInTemplate(source: string, known: string[]): string | undefined {
  try {
    const unknown = liquid()
      .globalVariablesSync(parse(source), { partials: false })
      .find((name) => !known.includes(name));
    return unknown && `there is no variable "${unknown}", only ${known.join(', ')}`;
  } catch (error) {
    return (error as Error).message;
  }
}
