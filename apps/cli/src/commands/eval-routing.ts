import 'reflect-metadata';
import { Revision } from '@reach/catalog';
import { type Configuration, evaluateRouting, formatReports } from '@reach/router';
import { readEmbeddingSettings } from '@reach/search';
import { statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { loadSoundWorkspace } from './check.ts';
import { readQueries, readTools } from './routing-files.ts';

export interface RoutingOptions {
  catalog?: string[];
  tenant?: string;
  model?: string[];
  json?: boolean;
}

function isFolder(path: string, advice = ''): boolean {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) throw new Error(`There is no ${path}.${advice}`);
  return stats.isDirectory();
}

async function catalogAt(path: string, tenant?: string): Promise<Omit<Configuration, 'name'>> {
  if (!isFolder(path, ' Name a workspace or a file of tools with --catalog.')) return { tools: await readTools(path) };
  const { tenants } = await loadSoundWorkspace(path);
  const ids = [...tenants.keys()];
  const id = tenant ?? (ids.length === 1 ? ids[0] : undefined) ?? '';
  const definition = tenants.get(id);
  if (!definition) throw new Error(`Choose one of ${ids.join(', ')} with --tenant.`);
  const { tools } = new Revision(id, 'draft', definition);
  return { tools, domains: definition.domains, minScore: definition.settings.search.min_score };
}

export async function evalRouting(path: string, options: RoutingOptions): Promise<void> {
  const file = isFolder(path) ? join(path, 'queries.jsonl') : path;
  const { catalog: paths = [join(dirname(file), 'tools.jsonl')] } = options;
  const { model: models = [process.env.REACH_EMBEDDING_MODEL || 'none'] } = options;
  const reports = [];
  for (const catalogPath of paths) {
    const catalog = await catalogAt(catalogPath, options.tenant);
    const queries = await readQueries(file, catalog.tools);
    for (const model of models) {
      const embeddings =
        model === 'none' ? undefined : readEmbeddingSettings({ ...process.env, REACH_EMBEDDING_MODEL: model });
      const name = `${paths.length > 1 ? `${catalogPath}, ` : ''}${embeddings ? model : 'no model'}`;
      reports.push(await evaluateRouting(queries, { ...catalog, name, embeddings }));
    }
  }
  console.log(options.json ? JSON.stringify(reports, null, 2) : formatReports(reports));
}
