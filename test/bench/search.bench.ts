// Search over 5,000 tools: by words, and also by meaning if REACH_EMBEDDING_MODEL is set.
import { rm } from 'node:fs/promises';
import { startInstallation } from '../support/installation.ts';
import { jsonLines, manyTools } from '../support/many-tools.ts';
import { cli } from '../support/processes.ts';
import { until } from '../support/waiting.ts';
import { httpBackend, scratchFolder, tenantFiles, writeFiles } from '../support/workspace.ts';
import { round } from './load.ts';

const all = manyTools(5000);
const tools = all.map(({ tool }) => tool);
const queries = all
  .filter((_, at) => at % 17 === 0)
  .map(({ request, tool }) => ({ query: request, tools: [tool.name] }));

async function searchAlone(env) {
  const folder = await scratchFolder();
  await writeFiles(folder, { 'tools.jsonl': jsonLines(tools), 'queries.jsonl': jsonLines(queries) });
  const { stdout, stderr, code } = await cli(['eval', 'routing', folder, '--json'], { env });
  await rm(folder, { recursive: true });
  if (code) throw new Error(stderr);
  const [{ p50_ms, p95_ms }] = JSON.parse(stdout);
  return { 'p50 ms': p50_ms, 'p95 ms': p95_ms };
}

async function wholeCall(env) {
  const files = tenantFiles({
    tools,
    backends: { main: httpBackend('http://127.0.0.1:9', { health: { enabled: false } }) },
  });
  const reach = await startInstallation(files, { cluster: false, env });
  try {
    await until('the embeddings', async () => (await fetch(`${reach.url}/readyz`)).ok, 600_000);
    const times = [];
    for (const { query } of queries) {
      const from = performance.now();
      const { body } = await reach.post({ tool: 'reach.search_tools', arguments: { query } });
      times.push(performance.now() - from);
      if (!body.output?.tools.length || body.output.degraded) throw new Error(JSON.stringify(body));
    }
    times.sort((a, b) => a - b);
    return { 'p50 ms': round(times[times.length >> 1]), 'p95 ms': round(times[Math.floor(0.95 * times.length)]) };
  } finally {
    await reach.stop();
  }
}

export async function run() {
  const model = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => /^REACH_(EMBEDDING|MODEL)_/.test(name)),
  );
  const rows = [];
  for (const env of model.REACH_EMBEDDING_MODEL ? [{}, model] : [{}]) {
    const about = { model: env.REACH_EMBEDDING_MODEL ?? 'none' };
    rows.push({ ...about, measure: 'the search', ...(await searchAlone(env)) });
    rows.push({ ...about, measure: 'the whole call to reach dev', ...(await wholeCall(env)) });
  }
  return rows;
}
