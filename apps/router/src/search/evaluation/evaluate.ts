import { didYouMean, Revision, Tool } from '@reach/catalog';
import type { Domains } from '@reach/contracts';
import { Embedder, type EmbeddingSettings, openFileCache } from '@reach/search';
import type { Findable } from '../ranking/findable.ts';
import { ToolIndex } from '../ranking/tool-index.ts';
import { ToolVectors } from '../ranking/tool-vectors.ts';
import { isFoundBy } from '../tool-finder.ts';
import { type LabelledQuery, readQueries, readTools } from './labelled-files.ts';
import { measure, type Report, type Trial } from './metrics.rules.ts';

export interface Configuration {
  name: string;
  /** A tenant, or the path of a file of tools. */
  catalog: Revision | string;
  embeddings?: EmbeddingSettings;
}

const LIMIT = 8;

/** A label that names no tool would count as a miss of the search. */
function checkLabels(queries: LabelledQuery[], catalog: Findable[]): void {
  const inCatalog = new Set(catalog.map(({ name }) => name));
  for (const { tools, offered, place } of queries) {
    const known = offered ? new Set(offered.map(({ name }) => name)) : inCatalog;
    const unknown = tools.find((name) => !known.has(name));
    if (unknown !== undefined) throw new Error(`${place}: there is no tool "${unknown}"${didYouMean(unknown, known)}`);
  }
}

/** Runs each labelled query through the router's own search, for a caller who may use every tool. */
export async function evaluateRouting(file: string, { name, catalog, embeddings }: Configuration): Promise<Report> {
  const queries = await readQueries(file);
  const revision = catalog instanceof Revision ? catalog : undefined;
  const tools = typeof catalog === 'string' ? await readTools(catalog) : catalog.tools;
  checkLabels(queries, tools);

  const embedder = new Embedder(embeddings);
  const cache = embeddings && (await openFileCache(embeddings.cacheFolder));
  const searchOver = async (some: Findable[], domains: Domains = {}) => {
    const index = await ToolIndex.of(some, domains);
    const vectors = cache && (await ToolVectors.of(some, embedder, cache));
    return (query: string) =>
      index.search(query, {
        limit: LIMIT,
        accepts: (tool) => !(tool instanceof Tool) || isFoundBy(query, tool),
        minScore: revision?.settings.search.min_score,
        model: vectors && { vectors: async () => vectors, embed: (texts) => embedder.embed(texts, 'query') },
      });
  };
  try {
    const searchCatalog = await searchOver(tools, revision?.definition.domains);
    const trials: Trial[] = [];
    for (const { query, tools: right, offered } of queries) {
      const search = offered ? await searchOver(offered) : searchCatalog;
      const from = performance.now();
      const { candidates, match } = await search(query);
      const ms = performance.now() - from;
      trials.push({ query, right: [...new Set(right)], found: candidates.map(({ tool }) => tool.name), match, ms });
    }
    return { configuration: name, tools: (revision?.definition.tools ?? tools).length, ...measure(trials) };
  } finally {
    cache?.close();
    await embedder.close();
  }
}
