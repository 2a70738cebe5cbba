import { Tool } from '@reach/catalog';
import type { Domains } from '@reach/contracts';
import { Embedder, type EmbeddingSettings, openFileCache } from '@reach/search';
import type { Findable } from '../ranking/findable.ts';
import { ToolIndex } from '../ranking/tool-index.ts';
import { ToolVectors } from '../ranking/tool-vectors.ts';
import { isFoundBy } from '../tool-finder.ts';
import { measure, type Report, type Trial } from './metrics.rules.ts';

export interface LabelledQuery {
  query: string;
  /** The right tools; none if no tool fits. */
  tools: string[];
  /** Searched instead of the catalog. */
  offered?: Findable[];
}

export interface Configuration {
  name: string;
  tools: Findable[];
  domains?: Domains;
  minScore?: number;
  embeddings?: EmbeddingSettings;
}

const LIMIT = 8;

/** Runs each labelled query through the router's own search, for a caller who may use every tool. */
export async function evaluateRouting(queries: LabelledQuery[], configuration: Configuration): Promise<Report> {
  const { name, tools, minScore, embeddings } = configuration;
  const embedder = new Embedder(embeddings);
  const cache = embeddings && (await openFileCache(embeddings.cacheFolder));
  const searchOver = async (some: Findable[], domains: Domains = {}) => {
    const index = await ToolIndex.of(some, domains);
    const vectors = cache && (await ToolVectors.of(some, embedder, cache));
    return (query: string) =>
      index.search(query, {
        limit: LIMIT,
        accepts: (tool) => !(tool instanceof Tool) || isFoundBy(query, tool),
        minScore,
        model: vectors && { vectors: async () => vectors, embed: (texts) => embedder.embed(texts, 'query') },
      });
  };
  try {
    const searchCatalog = await searchOver(tools, configuration.domains);
    const trials: Trial[] = [];
    for (const { query, tools: right, offered } of queries) {
      const search = offered ? await searchOver(offered) : searchCatalog;
      const from = performance.now();
      const { candidates, match } = await search(query);
      const ms = performance.now() - from;
      trials.push({ query, right: [...new Set(right)], found: candidates.map(({ tool }) => tool.name), match, ms });
    }
    const own = tools.filter((tool) => !(tool instanceof Tool && tool.isBuiltIn));
    return { configuration: name, tools: own.length, ...measure(trials) };
  } finally {
    cache?.close();
    await embedder.close();
  }
}
