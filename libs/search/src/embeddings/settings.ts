import { homedir } from 'node:os';
import { join } from 'node:path';
import { z } from 'zod';

const Environment = z.object({
  REACH_EMBEDDING_MODEL: z.string().optional(),
  REACH_EMBEDDING_URL: z.url({ protocol: /^https?$/, error: 'must be an http:// or https:// URL' }).optional(),
  REACH_EMBEDDING_API_KEY: z.string().optional(),
  REACH_EMBEDDING_QUERY_PREFIX: z.string().default(''),
  REACH_EMBEDDING_PASSAGE_PREFIX: z.string().default(''),
  REACH_EMBEDDING_POOLING: z.enum(['mean', 'cls', 'last_token']).default('mean'),
  REACH_EMBEDDING_THREADS: z.coerce.number().int().min(1).max(64).default(1),
  REACH_MODEL_CACHE: z.string().default(() => join(homedir(), '.cache', 'agent-reach', 'models')),
});

export type EmbeddingSettings = NonNullable<ReturnType<typeof readEmbeddingSettings>>;

/** Nothing if no model is named. An empty variable counts as unset. */
export function readEmbeddingSettings(environment: NodeJS.ProcessEnv) {
  const parsed = Environment.safeParse(Object.fromEntries(Object.entries(environment).filter(([, value]) => value)));
  if (!parsed.success)
    throw new Error(parsed.error.issues.map(({ path, message }) => `${path.join()}: ${message}`).join('\n'));
  const env = parsed.data;
  if (!env.REACH_EMBEDDING_MODEL) {
    if (env.REACH_EMBEDDING_URL) throw new Error('REACH_EMBEDDING_MODEL: must name the model at REACH_EMBEDDING_URL');
    return undefined;
  }
  return {
    model: env.REACH_EMBEDDING_MODEL,
    url: env.REACH_EMBEDDING_URL?.replace(/(\/embeddings)?\/?$/, ''),
    apiKey: env.REACH_EMBEDDING_API_KEY,
    prefixes: { query: env.REACH_EMBEDDING_QUERY_PREFIX, passage: env.REACH_EMBEDDING_PASSAGE_PREFIX },
    pooling: env.REACH_EMBEDDING_POOLING,
    threads: env.REACH_EMBEDDING_THREADS,
    cacheFolder: env.REACH_MODEL_CACHE,
  };
}
