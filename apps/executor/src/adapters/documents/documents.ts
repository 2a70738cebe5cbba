import { asText } from '@reach/catalog';
import { oncePer } from '@reach/runtime';
import { best, type Field, LexicalIndex, termsOf } from '@reach/search';
import { setImmediate } from 'node:timers/promises';
import { type Adapter, type Answer, type BackendRequest, ok } from '../adapter.ts';
import { passagesOf } from './passages.rules.ts';

const MAX_PASSAGES = 50;
const PASSAGES_PER_TURN = 100;

const libraryOf = oncePer(async (files: Record<string, string>) => {
  const passages = Object.entries(files).flatMap(([source, text]) => passagesOf(source, text));
  const documents: Field[][] = [];
  for (const { source, heading, text } of passages) {
    documents.push([
      { text: termsOf(text), weight: 1 },
      { text: termsOf(heading), weight: 2 },
      { text: termsOf(source.replace(/\.\w+$/, '')), weight: 0.5 },
    ]);
    // Other calls get their turns meanwhile.
    if (documents.length % PASSAGES_PER_TURN === 0) await setImmediate();
  }
  return { passages, index: new LexicalIndex(documents) };
});

/** Searches the documents that came with the call's revision. They are indexed on first use. */
export class DocumentsAdapter implements Adapter {
  readonly endpoints = ['documents'];

  check = () => [];

  async send(_endpoint: string, { tool, arguments: args }: BackendRequest): Promise<Answer> {
    const { backend, documents } = tool.manifest;
    const { passages, index } = await libraryOf(tool.revision.definition.documents?.[backend] ?? {});
    const folder = documents?.under?.replace(/\/?$/, '/') ?? '';
    const scores = index
      .scores(asText(args.query ?? ''))
      .map((score, at) => (passages[at]?.source.startsWith(folder) ? score : 0));
    const limit = Math.min(Math.max(1, Math.trunc(Number(args.limit ?? documents?.limit)) || 1), MAX_PASSAGES);
    return ok({
      passages: best(scores, limit).map((at) => ({ ...passages[at], score: Number(scores[at]?.toFixed(3)) })),
    });
  }

  probe = async () => ok(null);

  close = async () => {};
}
