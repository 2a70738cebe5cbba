import { z } from 'zod';
import type { EmbeddingSettings } from './settings.ts';
import type { EmbeddingSource } from './source.ts';

const TIMEOUT_MS = 30_000;

const Answer = z.object({
  data: z.array(z.object({ index: z.int().default(0), embedding: z.array(z.number()).min(1) })),
});

/** A server with OpenAI's `POST /embeddings`. Its address is the operator's own, so no address rule applies. */
export class EmbeddingEndpoint implements EmbeddingSource {
  readonly batchSize = 32;
  private readonly closing = new AbortController();

  constructor(private readonly settings: EmbeddingSettings) {}

  async embed(texts: string[]): Promise<Float32Array[]> {
    const { url, model, apiKey } = this.settings;
    const response = await fetch(`${url}/embeddings`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...(apiKey && { authorization: `Bearer ${apiKey}` }) },
      body: JSON.stringify({ model, input: texts, encoding_format: 'float' }),
      signal: AbortSignal.any([this.closing.signal, AbortSignal.timeout(TIMEOUT_MS)]),
    }).catch((error: Error) => {
      throw error.cause ?? error;
    });
    // An error's body may quote the key or a user's text, so it is left out.
    const body: unknown = await response.json().catch(() => undefined);
    if (!response.ok) throw new Error(`REACH_EMBEDDING_URL answered with status ${response.status}`);
    const { data } = Answer.safeParse(body).data ?? {};
    if (data?.length !== texts.length)
      throw new Error('REACH_EMBEDDING_URL did not answer with one embedding per text');
    return data.sort((a, b) => a.index - b.index).map(({ embedding }) => Float32Array.from(embedding));
  }

  async close(): Promise<void> {
    this.closing.abort();
  }
}
