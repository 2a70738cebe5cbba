import { createHash } from 'node:crypto';
import { answer, startBackend } from './backend.ts';

const DIMENSIONS = 256;

/**
 * A loopback server with OpenAI's embeddings API. It is no model: a vector counts a text's words and Chinese characters,
 * and the expressions of one group in `synonyms` count as one word.
 */
export async function startEmbeddings(synonyms: string[][] = []) {
  const vectorOf = (text: string) => {
    const plain = synonyms.reduce(
      (changed, group, at) => changed.replaceAll(new RegExp(group.join('|'), 'g'), ` group${at} `),
      text.toLowerCase(),
    );
    const vector = Array.from({ length: DIMENSIONS }, () => 0);
    for (const word of plain.match(/\p{sc=Han}|\w{4,}/gu) ?? [])
      vector[createHash('md5').update(word).digest()[0]] += word.startsWith('group') ? 3 : 1;
    return vector;
  };
  const server = await startBackend();
  const embeddings = {
    ...server,
    env: { REACH_EMBEDDING_MODEL: 'counts', REACH_EMBEDDING_URL: `${server.url}/v1` },
    /** Set it to answer 503. */
    down: false,
    /** Every text that it was sent. */
    texts: (): string[] => server.hits('v1').flatMap(({ body }) => body.input),
  };
  server.on('v1', ({ url, body }, response) => {
    if (url !== '/v1/embeddings' || embeddings.down) return answer(response, embeddings.down ? 503 : 404);
    const data = body.input.map((text, index) => ({ object: 'embedding', index, embedding: vectorOf(text) }));
    // The API promises no order but that of `index`.
    return { object: 'list', model: body.model, data: data.reverse() };
  });
  return embeddings;
}
