import {
  OUTPUT_EXPRESSIONS,
  type OutputVariables,
  renderTemplate,
  SchemaCompiler,
  type TemplateFault,
  withoutBlanks,
} from '@reach/catalog';
import {
  escapePointer,
  type FieldProblem,
  type Json,
  type JsonObject,
  type Mapping,
  type OutputAdapter,
  reachError,
} from '@reach/contracts';
import { oncePer } from '@reach/runtime';
import { SendFailure } from '../channels/channel.ts';

type Fill = (variables: OutputVariables, gaps: FieldProblem[]) => Json | undefined;

const REQUIRED = 'a value: it is required';

function compileText(source: string, path: string): Fill {
  return (variables, gaps) => {
    try {
      return renderTemplate(source, variables);
    } catch (error) {
      const { missing, message } = error as TemplateFault;
      gaps.push({ path, expected: missing ? `a value for ${missing}` : `a template that works: ${message}` });
      return undefined;
    }
  };
}

function compileExpression(source: string): Fill {
  const evaluate = OUTPUT_EXPRESSIONS.compile(source);
  return (variables) => {
    try {
      return evaluate(variables);
    } catch {
      return undefined;
    }
  };
}

function compileMapping(mapping: Mapping, parent: string): Fill {
  const fields = Object.entries(mapping).map(([name, value]) => {
    const path = `${parent}/${escapePointer(name)}`;
    if (typeof value === 'string') return { name, path, fill: compileExpression(value) };
    const fill =
      typeof value.$text === 'string' ? compileText(value.$text, path) : compileMapping(value as Mapping, path);
    return { name, path, fill };
  });
  return (variables, gaps) =>
    Object.fromEntries(
      fields.flatMap(({ name, path, fill }) => {
        const value = withoutBlanks(fill(variables, gaps));
        if (value !== undefined) return [[name, value]];
        if (gaps.at(-1)?.path !== path) gaps.push({ path, expected: REQUIRED });
        return [];
      }),
    );
}

const fillerOf = oncePer(({ template = '', mapping }: Pick<OutputAdapter, 'template' | 'mapping'>) =>
  mapping ? compileMapping(mapping, '') : compileText(template, ''),
);

const validatorOf = oncePer((schema: JsonObject) => new SchemaCompiler().compile(schema));

/** Text for a template, and fields for a mapping. Throws a SendFailure that names each field at fault. */
export function adaptOutput(name: string, adapter: OutputAdapter, variables: OutputVariables): string | JsonObject {
  const { domain } = variables.tool;
  const gaps: FieldProblem[] = [];
  const shape = (Object.hasOwn(adapter.domains, domain) && adapter.domains[domain]) || adapter;
  const output = withoutBlanks(fillerOf(shape)(variables, gaps)) as string | JsonObject | undefined;
  // A schema says which fields may be left out. A gap says better than it why one is missing.
  const explained = (problem: FieldProblem) => gaps.find(({ path }) => path === problem.path) ?? problem;
  const details = output !== undefined && adapter.schema ? validatorOf(adapter.schema)(output).map(explained) : gaps;
  if (output !== undefined && !details.length) return output;
  if (!details.length) details.push({ path: '', expected: REQUIRED });
  const summary = details.slice(0, 3).map(({ path, expected }) => `${path || 'the text'}: expected ${expected}`);
  const message = `The output "${name}" could not be made. ${summary.join('; ')}`;
  throw new SendFailure(reachError('invalid_output', message, { details }));
}
