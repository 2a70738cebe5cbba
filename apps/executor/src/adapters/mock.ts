import { isPattern, mapSubschemas, propertiesOf, type Tool, unsafePathArguments } from '@reach/catalog';
import { isObject, type Json, type JsonObject } from '@reach/contracts';
import { oncePer } from '@reach/runtime';
import { sample } from 'openapi-sampler';
import { type Adapter, type Answer, type BackendRequest, ok } from './adapter.ts';

const sampleOf = (schema: JsonObject) => sample(schema, { quiet: true, enablePatterns: true }, schema) as Json;

/** The sampler can't choose among a pattern's alternatives, so it is given the first of each. */
function withPatternExamples(schema: Json): Json {
  if (!isObject(schema)) return schema;
  const mapped = mapSubschemas(schema, withPatternExamples);
  const { pattern } = schema;
  if (typeof pattern !== 'string' || !isPattern(pattern) || (schema.examples ?? schema.enum ?? schema.const))
    return mapped;
  const firstChoices = pattern.replace(/\((?:\?:)?([^()|]*)(?:\|[^()]*)?\)\??/g, '$1').split('|')[0] ?? '';
  const example = sampleOf({ ...schema, type: 'string', pattern: firstChoices });
  return typeof example === 'string' && new RegExp(pattern, 'u').test(example)
    ? { ...mapped, examples: [example] }
    : mapped;
}

const exampleOf = oncePer((tool: Tool) => {
  const schema = tool.manifest.output_schema;
  return schema ? sampleOf(withPatternExamples(schema) as JsonObject) : {};
});

/** An answer about the order that was asked for should name that order. */
function answerTo({ tool, arguments: args }: BackendRequest): Json {
  const example = exampleOf(tool);
  if (!isObject(example)) return example;
  const fields = propertiesOf(tool.manifest.output_schema ?? {});
  return Object.entries(args).reduce((answer, [name, value]) => {
    const echoed = { ...answer, [name]: value };
    return Object.hasOwn(fields, name) && !tool.validateOutput(echoed).length ? echoed : answer;
  }, example);
}

/** Answers with an example of the tool's output schema, and reaches nothing. */
export class MockAdapter implements Adapter {
  readonly endpoints = ['mock'];

  check = ({ tool, arguments: args }: BackendRequest) => unsafePathArguments(tool, args);

  send = async (_endpoint: string, request: BackendRequest): Promise<Answer> => ok(answerTo(request));

  probe = async () => ok(null);

  close = async () => {};
}
