import { evaluateRecall, LabelledMemory, LabelledRecall } from '@reach/memory';
import { Embedder, readEmbeddingSettings } from '@reach/search';
import { glob } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { readJsonLines } from '../json-lines.ts';

export interface EvalMemoryOptions {
  json?: boolean;
}

/** The folder is one set, or holds a folder for each. */
export async function evalMemory(folder: string, { json }: EvalMemoryOptions): Promise<void> {
  const files = await Array.fromAsync(glob('{,*/}memories.jsonl', { cwd: folder }));
  if (!files.length) throw new Error(`${folder} has no memories.jsonl, and no folder in it has one.`);
  const embedder = new Embedder(readEmbeddingSettings(process.env));
  const rows = [];
  try {
    for (const set of files.sort().map((file) => join(folder, dirname(file)))) {
      const memories = await readJsonLines(join(set, 'memories.jsonl'), LabelledMemory);
      const queries = await readJsonLines(join(set, 'queries.jsonl'), LabelledRecall);
      const figures = await evaluateRecall(memories, queries, embedder);
      rows.push(...figures.map((row) => ({ set: basename(resolve(set)), ...row })));
    }
  } finally {
    await embedder.close();
  }
  const model = process.env.REACH_EMBEDDING_MODEL || null;
  if (json) return console.log(JSON.stringify({ model, results: rows }));
  console.log(model ? `With ${model}:` : 'By words alone, because REACH_EMBEDDING_MODEL is not set:');
  console.table(rows);
}
