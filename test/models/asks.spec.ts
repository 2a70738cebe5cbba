// Measures a real generative model through the router. docs/asks.md has the settings and the figures.
import { spawn } from 'node:child_process';
import { hash } from 'node:crypto';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { installPython } from '../../deploy/local/programs.js';
import { startInstallation } from '../support/installation.ts';
import { httpBackend, readTool, takes, tenantFiles } from '../support/workspace.ts';

const {
  REACH_TEST_MODEL: MODEL = 'HuggingFaceTB/SmolLM2-135M-Instruct',
  REACH_TEST_MODEL_URL,
  REACH_TEST_BFCL,
} = process.env;
const SAMPLE = Number(process.env.REACH_TEST_SAMPLE ?? 20);
const HOUR_MS = 3_600_000;

let server, url;
beforeAll(async () => {
  url = REACH_TEST_MODEL_URL;
  if (url) return;
  server = spawn('nice', [installPython(), join(import.meta.dirname, 'small-model.py'), MODEL], {
    env: { ...process.env, HF_HUB_DISABLE_TELEMETRY: '1', HF_HUB_DISABLE_PROGRESS_BARS: '1' },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const [port] = await Promise.race([
    once(createInterface(server.stdout), 'line'),
    once(server, 'close').then(() => []),
  ]);
  if (!port) throw new Error('The model server did not start.');
  url = `http://127.0.0.1:${port}/v1`;
}, HOUR_MS);
afterAll(() => server?.kill());

/** How each text would be routed among the tools. Nothing is called. */
async function routeAll(tools, texts) {
  const models = { main: { provider: 'openai-compatible', model: MODEL, url, temperature: 0, timeout_ms: 280_000 } };
  const backends = { main: httpBackend(url, { health: { enabled: false } }) };
  const reach = await startInstallation(tenantFiles({ tools, backends, models }));
  try {
    const rounds = [];
    for (const text of texts) rounds.push((await reach.http('POST', '/v1/routes/dry', { body: { text } })).body);
    return rounds;
  } finally {
    await reach.stop();
  }
}

/** The model's last answer, before the router drops or asks for anything. */
function answerOf({ exchanges }) {
  const [call] = JSON.parse(exchanges.at(-1)?.answer || '{"calls": []}').calls;
  return call && { alias: call.name, args: JSON.parse(call.input) };
}

test(
  'a real model fills in an argument that no rule could',
  async () => {
    const weather = readTool('get_weather', {
      description: 'Gives the weather in a city.',
      ...takes({ city: { type: 'string' } }),
    });
    const [round] = await routeAll([weather], ['What is the weather in Lisbon?']);
    expect(round).toMatchObject({ by: 'model', calls: [{ tool: 'get_weather', arguments: { city: 'Lisbon' } }] });
  },
  HOUR_MS,
);

const aliasOf = (name) => name.replaceAll('.', '_');
const plain = (value) =>
  JSON.stringify(value)
    .toLowerCase()
    .replace(/[\s,./_*^-]/g, '');

/** BFCL names its types as Python does. */
const TYPES = { dict: 'object', float: 'number', tuple: 'array', any: undefined };
const asJsonSchema = (schema) =>
  JSON.parse(
    JSON.stringify(schema, (key, value) =>
      key === 'type' && typeof value === 'string' && value in TYPES ? TYPES[value] : value,
    ),
  );

/** After BFCL's scoring: each argument has one of its accepted values, and may be absent if "" is among them. */
const isAccepted = (args, accepted) =>
  Object.entries(accepted).every(([name, values]) => values.some((value) => plain(value) === plain(args[name] ?? '')));

(REACH_TEST_BFCL ? test : test.skip)(
  'accuracy on a sample of bfcl-live',
  async () => {
    const read = async (file) =>
      (await readFile(join(REACH_TEST_BFCL, file), 'utf8'))
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line));
    const catalog = new Map((await read('tools.jsonl')).map((tool) => [aliasOf(tool.name), tool]));
    const sample = (await read('queries.jsonl'))
      .filter(
        ({ arguments: calls, own_definitions: own, query }) =>
          calls?.length === 1 &&
          !own &&
          query.length <= 8000 &&
          catalog.get(aliasOf(calls[0].tool)).name === calls[0].tool,
      )
      .toSorted((a, b) => hash('sha256', a.id).localeCompare(hash('sha256', b.id)))
      .slice(0, SAMPLE);
    const tools = [...catalog.values()].map(({ name, description, input_schema }) =>
      readTool(name, { description, input_schema: asJsonSchema(input_schema), http: { method: 'GET', path: '/' } }),
    );
    const rounds = await routeAll(
      tools,
      sample.map(({ query }) => query),
    );

    const scored = sample.map(({ arguments: [{ tool, accepted }] }, index) => {
      const round = rounds[index];
      const answer = answerOf(round);
      const isRightTool = answer?.alias === aliasOf(tool);
      return {
        'the model answered': answer !== undefined,
        'the right tool was a candidate': round.candidates.some((one) => one.tool === tool),
        'search alone put it first': round.candidates[0]?.tool === tool,
        'the model chose it': isRightTool,
        'and got every argument right': isRightTool && isAccepted(answer.args, accepted),
        'a call would have run without a question': round.decision === 'call',
      };
    });
    const counts = Object.keys(scored[0]).map((what) => [what, scored.filter((one) => one[what]).length]);
    console.log(
      `${MODEL}, ${sample.length} queries, ${tools.length} tools\n${counts.map(([what, count]) => `${count}\t${what}`).join('\n')}`,
    );
    // It measures the model, and fails only if the model was out of the loop.
    expect(Object.fromEntries(counts)['the model answered']).toBe(sample.length);
  },
  2 * HOUR_MS,
);
