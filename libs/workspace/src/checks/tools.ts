import { SchemaCompiler, type Tool, unsafePathArguments } from '@reach/catalog';
import { pointerSegments } from '@reach/contracts';
import type { Place } from '../finding.ts';
import { inTurns } from '../turns.ts';
import { checkHttp } from './http.ts';
import type { Subject } from './subject.ts';
import { checkView } from './view.ts';

function checkNames({ tools }: Subject): void {
  const taken = new Map<string, { tool: Tool; place: Place }>();
  for (const { tool, place } of tools) {
    if (tool.alias.startsWith('reach_'))
      place.error(['name'], 'names that start with "reach." or "reach_" are kept for built-in tools');
    const other = taken.get(tool.alias);
    if (!other) taken.set(tool.alias, { tool, place });
    else if (other.tool.name === tool.name)
      place.error(['name'], `"${tool.name}" is already defined at ${other.place.describe()}`);
    else
      place.error(
        ['name'],
        `"${tool.name}" has the same alias, ${tool.alias}, as "${other.tool.name}" at ${other.place.describe()}`,
      );
  }
}

/** Returns whether they are sound. */
function checkSchemas(tool: Tool, place: Place, compiler: SchemaCompiler): boolean {
  if (tool.manifest.input_schema.type !== 'object')
    place.error(['input_schema', 'type'], 'input_schema must have type: object');
  let sound = true;
  for (const field of ['input_schema', 'output_schema'] as const) {
    try {
      compiler.check(tool.manifest[field] ?? {});
    } catch (error) {
      // Ajv lists every way in which the schema could have been valid; the first says enough.
      const [reason = ''] = (error as Error).message.replace('schema is invalid: ', '').split(', data/');
      const path = /^data\/(\S+)/.exec(reason)?.[1]?.split('/') ?? [];
      place.error([field, ...path], `${field} is not a valid JSON Schema: ${reason.replace(/^data\//, '')}`);
      sound = false;
    }
  }
  return sound;
}

function checkExamples(tool: Tool, place: Place): void {
  tool.manifest.example_arguments?.forEach((example, index) => {
    const problems = tool.validateInput(example);
    for (const { path, expected } of problems.length ? problems : unsafePathArguments(tool, example)) {
      const where = ['example_arguments', index, ...pointerSegments(path)];
      place.error(where, `${where.join('.')}: expected ${expected}`);
    }
  });
}

export async function checkTools(subject: Subject): Promise<void> {
  const flows = subject.flows.flatMap(({ flow, place }) =>
    subject.revision.tools.filter((tool) => tool.flow === flow).map((tool) => ({ tool, place })),
  );
  const tools = [...subject.tools, ...flows];
  checkNames({ ...subject, tools });
  const compiler = new SchemaCompiler();
  for await (const { tool, place } of inTurns(tools)) {
    if (checkSchemas(tool, place, compiler)) checkExamples(tool, place);
    checkHttp(tool, place);
    checkView(tool, place);
  }
}
