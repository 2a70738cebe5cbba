import {
  escapePointer,
  type FieldProblem,
  isObject,
  type Json,
  type JsonObject,
  reachError,
  type ReachError,
  stringifyJson,
} from '@reach/contracts';
import { oncePer } from '@reach/runtime';
import { Ajv, type ErrorObject, type Options } from 'ajv';
import addFormats from 'ajv-formats';
import { Ajv2019 } from 'ajv/dist/2019.js';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { surelyCompiles } from './subschemas.ts';

export * from './subschemas.ts';

/** Returns what is wrong with a value, field by field; nothing if it fits. */
export type Validate = (value: Json) => FieldProblem[];

const MAX_PROBLEMS = 20;
const MAX_ECHO_LENGTH = 200;

const OPTIONS: Options = {
  allErrors: true,
  verbose: true,
  ownProperties: true,
  // Users' schemas carry annotations of their own, and two of them may share an $id.
  strict: false,
  strictNumbers: true,
  addUsedSchema: false,
  logger: false,
};

const DIALECTS = new Map([
  ['json-schema.org/draft-07/schema', Ajv],
  ['json-schema.org/draft/2019-09/schema', Ajv2019],
  ['json-schema.org/draft/2020-12/schema', Ajv2020],
]);

/** Ajv knows no bigints, so it checks a copy in which they are ordinary numbers. */
function withoutBigInts(value: Json): Json {
  if (typeof value === 'bigint') return Number(value);
  if (Array.isArray(value)) return value.map(withoutBigInts);
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, withoutBigInts(child)]));
}

const holdsBigInt = (value: Json): boolean =>
  typeof value === 'bigint' || (typeof value === 'object' && value !== null && Object.values(value).some(holdsBigInt));

/** A value as it is shown back to its sender: whole if short. */
export function echo(value: unknown): unknown {
  const text = typeof value === 'string' ? value : stringifyJson(value);
  return text.length > MAX_ECHO_LENGTH ? `${text.slice(0, MAX_ECHO_LENGTH).toWellFormed()}…` : value;
}

function describe({ keyword, instancePath: path, params, data, message, parentSchema }: ErrorObject): FieldProblem {
  const child = (name: unknown) => `${path}/${escapePointer(String(name))}`;
  const list = (values: unknown) => [values].flat().map(String).join(', ');
  switch (keyword) {
    case 'required':
      return { path: child(params.missingProperty), expected: 'a value: it is required' };
    case 'additionalProperties': {
      const known = Object.keys((parentSchema?.properties as object | undefined) ?? {});
      return { path: child(params.additionalProperty), expected: `no such field; the fields are: ${list(known)}` };
    }
    case 'enum':
      return { path, expected: `one of ${list(params.allowedValues)}`, received: echo(data) };
    case 'const':
      return { path, expected: stringifyJson(params.allowedValue), received: echo(data) };
    case 'type':
      return { path, expected: list(params.type), received: echo(data) };
    case 'pattern':
      return { path, expected: `text that matches ${String(params.pattern)}`, received: echo(data) };
    default:
      return { path, expected: `a value that ${message ?? 'fits the schema'}`, received: echo(data) };
  }
}

function dialectOf($schema: Json | undefined): typeof Ajv {
  const dialect = typeof $schema === 'string' ? DIALECTS.get($schema.replace(/^https?:\/\/|#$/g, '')) : Ajv2020;
  if (!dialect) throw new Error('$schema must name draft-07, 2019-09 or 2020-12');
  return dialect;
}

/** A dialect's own schema takes some 20 ms to compile, so all tenants share it. It keeps none of theirs. */
const judgeOf = oncePer((dialect: typeof Ajv) => addFormats.default(new dialect(OPTIONS)));

/** The schema as Ajv takes it, and the dialect that its `$schema` names, or 2020-12. Throws if it is not valid there. */
function validated({ $schema, ...given }: JsonObject) {
  if (given.$async) throw new Error('$async is not a JSON Schema keyword');
  const [dialect, schema] = [dialectOf($schema), withoutBigInts(given) as JsonObject];
  void judgeOf(dialect).validateSchema(schema, true);
  return { dialect, schema };
}

/** Compiles users' JSON Schemas. Ajv never forgets one, so each revision has its own compiler and they go together. */
export class SchemaCompiler {
  private readonly instances = new Map<typeof Ajv, Ajv>();

  /** Throws if the schema is not valid. */
  compile(given: JsonObject): Validate {
    const { dialect, schema } = validated(given);
    const ajv = this.instances.getOrInsertComputed(dialect, () =>
      addFormats.default(new dialect({ ...OPTIONS, validateSchema: false })),
    );
    // A schema needs an id of its own for `$ref: "#"` to find it.
    const validate = ajv.compile({ $id: 'urn:reach:schema', ...schema });
    return (value) =>
      validate(holdsBigInt(value) ? withoutBigInts(value) : value)
        ? []
        : (validate.errors ?? []).slice(0, MAX_PROBLEMS).map(describe);
  }

  /** Throws what `compile` would throw. It compiles only unusual schemas, and so is some thirty times quicker. */
  check(given: JsonObject): void {
    if (!surelyCompiles(validated(given).schema)) this.compile(given);
  }
}

export function invalidArguments(details: FieldProblem[]): ReachError {
  const summary = details.slice(0, 3).map(({ path, expected }) => `${path || 'the arguments'}: expected ${expected}`);
  return reachError('invalid_arguments', `The arguments don't fit the tool. ${summary.join('; ')}`, { details });
}
