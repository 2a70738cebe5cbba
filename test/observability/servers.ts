import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { parse } from 'yaml';
import { closedPort } from '../support/backend.ts';
import { CLEAN_ENV, exec, ROOT } from '../support/processes.ts';
import { until } from '../support/waiting.ts';
import { scratchFolder, writeFiles } from '../support/workspace.ts';
import { TOOLS_PATH } from './install.js';

export const RULES = join(ROOT, 'deploy/prometheus/rules.yaml');
export const readYaml = async (path: string) => parse(await readFile(path, 'utf8'));
export const promtool = (args: string[], input?: string) =>
  exec('promtool', args, { input, env: { PATH: TOOLS_PATH } });

const freeAddress = async () => `127.0.0.1:${await closedPort()}`;
const getJson = async (url: string) => (await fetch(url)).json();
const NO_TELEMETRY = { metrics: { level: 'none' } };

/** Runs a program in a folder that holds its `config.yaml`. Returns the function that ends it. */
async function run([program, ...args]: string[], config: object, readyLine: string) {
  const cwd = await scratchFolder();
  await writeFiles(cwd, { 'config.yaml': config });
  const env = { ...CLEAN_ENV, PATH: TOOLS_PATH, OTEL_TRACES_SAMPLER: 'always_off' };
  const child = spawn(program, args, { cwd, env, stdio: ['ignore', 'ignore', 'pipe'] });
  const closed = once(child, 'close');
  let printed = '';
  child.stderr.on('data', (bytes) => (printed += bytes));
  const close = async () => {
    child.kill('SIGKILL');
    await closed;
    await rm(cwd, { recursive: true, force: true });
  };
  await until(program, () => printed.includes(readyLine) || child.exitCode !== null).catch(() => {});
  if (printed.includes(readyLine)) return close;
  await close();
  throw new Error(`${program} did not start:\n${printed}`);
}

const runCollector = (config) => run(['jaeger', '--config', 'config.yaml'], config, 'Everything is ready');

export async function startJaeger() {
  const [intake, query, grpc] = [await freeAddress(), await freeAddress(), await freeAddress()];
  const close = await runCollector({
    receivers: { otlp: { protocols: { grpc: { endpoint: intake } } } },
    exporters: { jaeger_storage_exporter: { trace_storage: 'main' } },
    extensions: {
      jaeger_storage: { backends: { main: { memory: { max_traces: 10_000 } } } },
      jaeger_query: { storage: { traces: 'main' }, http: { endpoint: query }, grpc: { endpoint: grpc } },
    },
    service: {
      extensions: ['jaeger_storage', 'jaeger_query'],
      pipelines: { traces: { receivers: ['otlp'], exporters: ['jaeger_storage_exporter'] } },
      telemetry: NO_TELEMETRY,
    },
  });
  const spansIn = ({ spans, processes }) =>
    spans
      .toSorted((a, b) => a.startTime - b.startTime)
      .map(({ traceID, spanID, operationName, references, processID, tags }) => ({
        traceId: traceID,
        id: spanID,
        name: operationName,
        parent: references[0]?.spanID,
        service: processes[processID].serviceName,
        tags: Object.fromEntries(tags.map(({ key, value }) => [key, value])),
      }));
  const traces = async (path: string) => ((await getJson(`http://${query}/api/traces${path}`)).data ?? []).map(spansIn);
  return {
    intake,
    spansOf: async (traceId: string) => (await traces(`/${traceId}`)).flat(),
    search: (service: string, tags = {}) =>
      traces(`?${new URLSearchParams({ service, tags: JSON.stringify(tags), limit: '1000' })}`),
    close,
  };
}

/** deploy/otel-collector.yaml on loopback, with a shorter wait. Jaeger's build lacks only its health check. */
export async function startShippedCollector(backend: string, decisionWait: string) {
  const { extensions: _, ...config } = await readYaml(join(ROOT, 'deploy/otel-collector.yaml'));
  const endpoint = await freeAddress();
  config.receivers.otlp.protocols = { http: { endpoint } };
  config.processors.tail_sampling.decision_wait = decisionWait;
  config.exporters.otlp.endpoint = backend;
  config.service = { pipelines: config.service.pipelines, telemetry: NO_TELEMETRY };
  return { url: `http://${endpoint}`, close: await runCollector(config) };
}

export async function startPrometheus(targets: string[]) {
  const address = await freeAddress();
  const close = await run(
    ['prometheus', '--config.file=config.yaml', '--storage.tsdb.path=data', `--web.listen-address=${address}`],
    {
      global: { scrape_interval: '2s', evaluation_interval: '2s' },
      rule_files: [RULES],
      scrape_configs: [{ job_name: 'agent-reach', static_configs: [{ targets }] }],
    },
    'Server is ready',
  );
  const query = async (expression: string) => {
    const { data, error } = await getJson(
      `http://${address}/api/v1/query?${new URLSearchParams({ query: expression })}`,
    );
    if (error) throw new Error(`${expression}: ${error}`);
    return data.result;
  };
  return { query, close };
}
