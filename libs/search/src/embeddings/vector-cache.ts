import { digest } from '@reach/contracts';
import { similarity, type Vector } from '../vectors.ts';
import type { Embedder } from './embedder.ts';

/** Vectors by an id that stands for their text and model. */
export interface VectorCache {
  load(ids: string[]): Promise<[string, Vector][]>;
  /** Leaves an id that it has already as it is. */
  save(entries: [string, Vector][]): Promise<void>;
}

/** Progress is saved this often, so a restart or an outage loses little. */
const TEXTS_AT_ONCE = 256;

/** Servers and processors differ in the last digits. */
const SAME_MODEL = 0.98;

/** A server or a folder can get another model under the same name, and then the old vectors must not be used. */
async function editionOf(embedder: Embedder, cache: VectorCache): Promise<string> {
  const { signature } = await embedder.profile();
  for (let edition = 0; ; edition++) {
    const id = digest(embedder.model, edition);
    await cache.save([[id, signature]]);
    const known = new Map(await cache.load([id])).get(id) ?? signature;
    const isSame = known.every((value, at) => value === signature[at]) || similarity(known, signature) > SAME_MODEL;
    if (known.length === signature.length && isSame) return id;
  }
}

/** Each passage's vector. Only those that the cache lacks are embedded. */
export async function embedPassages(
  embedder: Embedder,
  cache: VectorCache,
  passages: string[],
): Promise<Map<string, Vector>> {
  const edition = await editionOf(embedder, cache);
  const texts = [...new Set(passages)];
  const vectors = new Map<string, Vector>();
  for (let from = 0; from < texts.length; from += TEXTS_AT_ONCE) {
    const wanted = texts.slice(from, from + TEXTS_AT_ONCE).map((text) => ({ text, id: digest(edition, text) }));
    const known = new Map(await cache.load(wanted.map(({ id }) => id)));
    const missing = wanted.filter(({ id }) => !known.has(id));
    if (missing.length) {
      const made = await embedder.embed(
        missing.map(({ text }) => text),
        'passage',
      );
      const entries = missing.map(({ id }, at): [string, Vector] => [id, made[at]!]);
      await cache.save(entries);
      for (const [id, vector] of entries) known.set(id, vector);
    }
    for (const { text, id } of wanted) vectors.set(text, known.get(id)!);
  }
  return vectors;
}
