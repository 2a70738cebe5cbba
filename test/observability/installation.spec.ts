// One process per service, on real servers, watched by a real Jaeger and a real Prometheus.
import { readFile } from 'node:fs/promises';
import { hold } from '../support/approvals.ts';
import { ask } from '../support/asks.ts';
import { answer, startBackend } from '../support/backend.ts';
import { deskFiles } from '../support/desk.ts';
import { startInstallation } from '../support/installation.ts';
import { callEvent } from '../support/kafka.ts';
import { metricsHosts, scrape } from '../support/metrics.ts';
import { startScriptedModel } from '../support/model.ts';
import { ROOT } from '../support/processes.ts';
import { times, until } from '../support/waiting.ts';
import { httpBackend, readTool, takes, writeTool } from '../support/workspace.ts';
import { promtool, readYaml, RULES, startJaeger, startPrometheus } from './servers.ts';

const TRACE_ID = '4bf92f3577b34da6a3ce929d0e0e4736';
const AGENT_SPAN = '00f067aa0ba902b7';
const PERSONAL = ['13812345678', 'ann@example.com', '110101199003074518', 'hunter22'];

let backend, model, jaeger, prometheus, reach;
beforeAll(async () => {
  [backend, model, jaeger] = await Promise.all([startBackend(), startScriptedModel(), startJaeger()]);
  for (const name of ['lost', 'broken', 'down']) backend.on(name, (_, response) => answer(response, 503));
  const files = deskFiles(backend.url, {
    backends: {
      main: httpBackend(backend.url),
      shaky: httpBackend(backend.url, { breaker: { min_calls: 1, open_ms: 600_000 }, execution: { max_retries: 0 } }),
      dead: httpBackend(backend.url, { health: { path: '/down', every_ms: 1000 } }),
    },
    tools: [
      writeTool('lost'),
      readTool('broken', { backend: 'shaky' }),
      readTool('parcel.track', { description: 'Use to track a parcel.', ...takes({ id: { type: 'integer' } }) }),
    ],
    models: { main: model.settingsFor('openai-compatible') },
    quotas: { calls_per_day: 10_000 },
  });
  files['acme/channels.yaml'] = {
    channels: { hook: { type: 'webhook', url: `${backend.url}/hook` } },
    people: { ann: { channels: ['hook'] } },
    rules: { parcels: { tools: ['parcel.track'], to: 'ann' } },
  };
  reach = await startInstallation(files, {
    cluster: true,
    layout: ['gateway', 'router', 'permission', 'executor', 'memory', 'delivery'],
    secrets: { 'acme/model': 'key-of-the-model' },
    env: {
      REACH_METRICS_PORT: '0',
      OTEL_EXPORTER_OTLP_ENDPOINT: `http://${jaeger.intake}`,
      OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc',
      OTEL_BSP_SCHEDULE_DELAY: '200',
    },
  });
  prometheus = await startPrometheus(metricsHosts(reach));
}, 240_000);
afterAll(async () => {
  await prometheus?.close();
  await reach?.stop().finally(() => Promise.all([backend.close(), model.close(), jaeger.close()]));
});

it("shows an ask as one tree, from the agent's span to the backend and the notification", async () => {
  backend.on('parcel.track', (_, response, count) => (count === 1 ? answer(response, 503) : { at: 'Leeds' }));
  model.says([['parcel_track', { id: 7 }]], 'It is in Leeds.');
  const [phone, mail, nationalId, password] = PERSONAL;
  const text = `track parcel 7 of ${phone}, ${mail}, id ${nationalId}, password is ${password}`;
  const value = JSON.stringify({ ...callEvent(`for:${mail}`, { text }), type: 'reach.ask' });
  const headers = { authorization: `Bearer ${await reach.token()}`, traceparent: `00-${TRACE_ID}-${AGENT_SPAN}-01` };
  await reach.kafka.send(reach.topic('requests'), [{ value, headers }]);
  expect(await reach.result(`for:${mail}`)).toMatchObject({ status: 'succeeded', trace_id: TRACE_ID });

  const spans = await until('the whole trace', async () => {
    const found = await jaeger.spansOf(TRACE_ID);
    const ids = new Set([AGENT_SPAN, ...found.map(({ id }) => id)]);
    const hasEnded = ['deliver webhook', 'router.result'].every((last) => found.some(({ name }) => name === last));
    return hasEnded && found.every(({ parent }) => ids.has(parent)) && found;
  });
  const named = (name: string) => spans.filter((span) => span.name === name);
  const spanOfHit = ({ headers: { traceparent } }) => traceparent.split('-')[2];

  expect(named(`process ${reach.topic('requests')}`)).toMatchObject([
    { parent: AGENT_SPAN, tags: { 'messaging.system': 'kafka', 'reach.request_id': 'for:[email]' } },
  ]);
  const [decision] = named('router.decide');
  expect(decision.tags).toMatchObject({
    'reach.candidates': expect.stringMatching(/^\["parcel\.track 0\.\d\d"/),
    'reach.verdict': 'call',
    'reach.chosen': '["parcel.track"]',
  });
  expect(named('chat m')[0]).toMatchObject({
    parent: decision.id,
    tags: { 'gen_ai.operation.name': 'chat', 'gen_ai.usage.input_tokens': 90, 'gen_ai.usage.output_tokens': 10 },
  });
  expect(spans.find(({ tags }) => tags['reach.rule'])?.service).toBe('reach-permission');
  const [{ id: parent }] = named('execute_tool parcel.track');
  const [first, second] = backend.hits('parcel.track').map(spanOfHit);
  expect(named('attempt parcel.track')).toMatchObject([
    { id: first, parent, tags: { 'http.response.status_code': 503, error: true } },
    { id: second, parent, tags: { 'http.response.status_code': 200, 'reach.attempt': 2 } },
  ]);
  expect(named('deliver webhook')[0].id).toBe(spanOfHit(backend.hits('hook')[0]));
  for (const hidden of [...PERSONAL, 'key-of-the-model', headers.authorization.slice(-40)])
    expect(JSON.stringify(spans)).not.toContain(hidden);
});

it('finds a write that ended unknown by its request id', async () => {
  const { trace_id: traceId } = await reach.call('lost', {}, { id: 'lost-1' });
  const spans = await until('the trace', async () => {
    const [found] = await jaeger.search('reach-router', { 'reach.request_id': 'lost-1' });
    return found?.some(({ tags }) => tags['reach.status'] === 'unknown') && found;
  });
  expect(spans[0]).toMatchObject({ traceId, tags: { 'reach.write': true } });
});

it('reports the lag of a router that has stopped, in reach status', async () => {
  const status = async () => (await reach.http('GET', '/v1/status', { as: { operator: true } })).body;
  await until('no lag', async () => (await status()).lag === 0);
  const [router] = reach.running('router');
  router.signal('SIGSTOP');
  try {
    await Promise.all(times(3, () => reach.submit('order.get', { id: 1 })));
    expect((await reach.cli('status', '--tenant', 'acme')).stdout).toContain('Unfinished requests on Kafka: 3.');
  } finally {
    router.signal('SIGCONT');
  }
  await until('the lag to clear', async () => (await status()).lag === 0);
});

it('gives data to every query of the dashboard, and exports every metric that a rule names', async () => {
  await hold(reach, 'refund.create', { cents: 5 });
  await Promise.all([reach.call('broken'), reach.call('invented')]);
  await reach.kafka.send(reach.topic('requests'), [{ value: 'no event' }]);
  model.says((response) => answer(response, 500));
  await ask(reach, 'track parcel 8');
  // A rate needs a change between two scrapes.
  const askAgain = async () => {
    model.says([['parcel_track', { id: 7 }]], 'It is in Leeds.');
    await ask(reach, 'track parcel 7');
  };
  await until('a first scrape', async () => (await prometheus.query('reach_first_tries_total')).length);
  await askAgain();

  const { panels } = JSON.parse(await readFile(`${ROOT}deploy/grafana/dashboard.json`, 'utf8'));
  const queries = panels.flatMap(({ targets = [] }) =>
    targets.map(({ expr }) => expr.replaceAll('$tenant', 'acme').replaceAll(/\$__\w+/g, '10m')),
  );
  const rules = (await readYaml(RULES)).groups.flatMap((group) => group.rules);
  const names = new Set([...queries, ...rules.map(({ expr }) => expr)].join(' ').match(/(?<!:)\breach_\w+/g));
  expect(names.size).toBeGreaterThan(20);

  let empty = [...queries, ...names];
  const findEmpty = async () => {
    const results = await Promise.all(empty.map(prometheus.query));
    empty = empty.filter((_, index) => !results[index].length);
    return !empty.length;
  };
  await until('data for every query', findEmpty, 30_000).catch(() => {});
  expect(empty).toEqual([]);
});

it("passes promtool's lint of what is exported", async () => {
  const { texts, sum } = await scrape(reach);
  for (const text of texts) expect(await promtool(['check', 'metrics'], text)).toMatchObject({ code: 0, stderr: '' });
  expect(sum('reach_reading_failed')).toBe(0);
});
