// The process behind LocalModel. It answers each text with its vector, in order.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { WorkerAnswer } from './local-model.client.ts';
import type { EmbeddingSettings } from './settings.ts';

type Extractor = (text: string, options: { pooling: string }) => Promise<{ data: Float32Array }>;

/** The part of the optional package that is used here. */
interface Transformers {
  env: { cacheDir: string; remoteHost: string };
  pipeline: (task: 'feature-extraction', model: string, options: object) => Promise<Extractor>;
}

const RUNTIME = '@huggingface/transformers';
const { model, pooling, threads, cacheFolder } = JSON.parse(process.argv[2] ?? '') as EmbeddingSettings;

async function load(): Promise<Extractor> {
  const { env, pipeline } = (await import(RUNTIME)) as Transformers;
  env.cacheDir = cacheFolder;
  env.remoteHost = process.env.HF_ENDPOINT || env.remoteHost;
  const isFolder = existsSync(model);
  const open = (dtype: string) =>
    pipeline('feature-extraction', isFolder ? resolve(model) : model, {
      dtype,
      local_files_only: isFolder,
      session_options: { intraOpNumThreads: threads, interOpNumThreads: 1 },
    });
  // Not every model comes with 8-bit weights.
  return open('q8').catch(() => open('fp32'));
}

let extractor: Promise<Extractor> | undefined;
let turn = Promise.resolve();

async function answer(text: string): Promise<WorkerAnswer> {
  try {
    const extract = await (extractor ??= load());
    return { vector: (await extract(text, { pooling })).data };
  } catch (error) {
    return { error: `${model}: ${(error as Error).message}` };
  }
}

process.on('message', (text: string) => {
  turn = turn.then(async () => void process.send?.(await answer(text)));
});
process.on('disconnect', () => process.exit());
// A terminal sends Ctrl-C to the whole group, and the service may still need vectors while it stops.
process.on('SIGINT', () => {});
