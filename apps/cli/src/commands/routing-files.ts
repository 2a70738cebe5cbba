import { didYouMean, portableAlias } from '@reach/catalog';
import { JsonSchema } from '@reach/contracts';
import type { Findable, LabelledQuery } from '@reach/router';
import { z } from 'zod';
import { readJsonLines } from '../json-lines.ts';

const Texts = z.array(z.string()).nullish();

const ToolLine = z
  .object({
    name: z.string().min(1),
    description: z.string(),
    input_schema: JsonSchema.nullish(),
    examples: Texts,
    not_for: Texts,
  })
  .transform(({ name, description, input_schema: schema, examples, not_for: notFor }): Findable => ({
    name,
    alias: portableAlias(name),
    inputSchema: schema ?? {},
    manifest: { description, examples: examples ?? [], not_for: notFor ?? [] },
  }));

const QueryLine = z.object({
  query: z.string(),
  tools: z.array(z.string(), 'must list the right tools, or be [] if none fits'),
  offered: z.array(ToolLine).optional(),
});

const namesOf = (tools: Findable[]) => new Set(tools.map(({ name }) => name));

export function readTools(file: string): Promise<Findable[]> {
  const seen = new Set<string>();
  const NewTool = ToolLine.superRefine(({ name }, context) => {
    if (seen.has(name)) context.addIssue(`"${name}" is already defined`);
    seen.add(name);
  });
  return readJsonLines(file, NewTool);
}

/** A label that names no tool is refused, or it would count as a miss of the search. */
export async function readQueries(file: string, catalog: Findable[]): Promise<LabelledQuery[]> {
  const inCatalog = namesOf(catalog);
  const SoundQuery = QueryLine.superRefine(({ tools, offered }, context) => {
    const known = offered ? namesOf(offered) : inCatalog;
    const unknown = tools.find((name) => !known.has(name));
    if (unknown !== undefined) context.addIssue(`there is no tool "${unknown}"${didYouMean(unknown, known)}`);
  });
  const queries = await readJsonLines(file, SoundQuery);
  if (!queries.length) throw new Error(`${file} has no queries.`);
  return queries;
}
