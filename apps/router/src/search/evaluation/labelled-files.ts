import { portableAlias } from '@reach/catalog';
import { JsonSchema, parseInput } from '@reach/contracts';
import { readFile } from 'node:fs/promises';
import { z } from 'zod';
import type { Findable } from '../ranking/findable.ts';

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
  /** Searched instead of the catalog. */
  offered: z.array(ToolLine).optional(),
});

export type LabelledQuery = z.infer<typeof QueryLine> & { place: string };

async function readLines<T>(file: string, schema: z.ZodType<T>): Promise<(T & { place: string })[]> {
  const bytes = await readFile(file);
  let place = file;
  try {
    const lines = new TextDecoder('utf-8', { fatal: true }).decode(bytes).split(/\r\n?|\n/);
    if (!lines.some((line) => line.trim())) throw new Error('the file is empty');
    return lines.flatMap((line, at) => {
      place = `${file}:${at + 1}`;
      return line.trim() ? [{ ...parseInput(schema, JSON.parse(line)), place }] : [];
    });
  } catch (cause) {
    const hint = cause instanceof SyntaxError ? 'each line must be one JSON object: ' : '';
    throw new Error(`${place}: ${hint}${(cause as Error).message}`, { cause });
  }
}

export const readQueries = (file: string): Promise<LabelledQuery[]> => readLines(file, QueryLine);

export async function readTools(file: string): Promise<Findable[]> {
  const tools = await readLines(file, ToolLine);
  const twice = Map.groupBy(tools, ({ name }) => name)
    .values()
    .find((same) => same.length > 1);
  if (twice) throw new Error(`${twice[1]?.place}: "${twice[0]?.name}" is already defined at ${twice[0]?.place}`);
  return tools;
}
