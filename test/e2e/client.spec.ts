import { ReachClient } from '@reach/client';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { decide, SUPERVISOR } from '../support/approvals.ts';
import { answer, closedPort, startBackend } from '../support/backend.ts';
import { deskFiles, shelfTools } from '../support/desk.ts';
import { startInstallation } from '../support/installation.ts';
import { exec, ROOT } from '../support/processes.ts';
import { FORMATS, readDefinitions } from '../support/providers.ts';
import { startProxy } from '../support/proxy.ts';
import { until } from '../support/waiting.ts';
import { readTool, writeTool } from '../support/workspace.ts';

let backend, reach, client, proxy;
const clientWith = (options) => new ReachClient({ url: reach.url, token: () => reach.token(), ...options });
beforeAll(async () => {
  backend = await startBackend();
  const tools = [
    ...['pay', 'lost', 'held', 'first', 'second'].map((name) => writeTool(name)),
    readTool('long'),
    readTool('busy', { execution: { max_retries: 0 } }),
    readTool('secret', { auth_scopes: ['reach.approve'] }),
  ];
  reach = await startInstallation({
    ...deskFiles(backend.url, { tools }),
    ...deskFiles(backend.url, { tenant: 'globex', tools: shelfTools(130), search: { compact_above: 500 } }),
  });
  client = clientWith({});
  proxy = await startProxy(Number(new URL(reach.url).port));
});
afterAll(() => Promise.all([reach?.stop(), backend.close(), proxy?.close()]));

describe('calls', () => {
  it('keep every digit, and return a refusal as a result', async () => {
    backend.on('long', (_, response) => answer(response, 200, '{"id":8123456789012345677}'));
    expect((await client.call('long', { id: 8123456789012345679n })).output).toEqual({ id: 8123456789012345677n });
    expect(backend.hits('long')[0].url).toBe('/long?id=8123456789012345679');
    expect(await client.call('secret', {})).toMatchObject({ status: 'rejected', error: { type: 'forbidden' } });
  });

  it('throw when they are not taken, and name the id when nobody answers', async () => {
    await expect(clientWith({ token: 'nonsense' }).call('pay', {})).rejects.toMatchObject({ reason: 'invalid_token' });
    await expect(client.result('never-sent')).rejects.toMatchObject({ reason: 'not_found' });
    const away = clientWith({ url: `http://127.0.0.1:${await closedPort()}`, reconnectForMs: 200 });
    await expect(away.call('pay', {})).rejects.toMatchObject({ reason: 'no_answer', requestId: expect.any(String) });
  });

  it('act once when the answer is lost on its way', async () => {
    let losses = 2;
    const lossy = async (...request) => {
      const response = await fetch(...request);
      if (losses-- > 0) throw new TypeError('fetch failed');
      return response;
    };
    expect((await clientWith({ fetch: lossy }).call('pay', {})).status).toBe('succeeded');
    expect([losses < 0, backend.hits('pay').length]).toEqual([true, 1]);
  });

  it('are made anew after `unavailable`, but not under an id of your own', async () => {
    backend.on('busy', (_, response, count) => (count <= 2 ? answer(response, 503) : { ok: true }));
    expect((await client.call('busy', {}, { id: 'own' })).error.type).toBe('unavailable');
    expect((await client.call('busy', {})).status).toBe('succeeded');
    expect(backend.hits('busy')).toHaveLength(3);
  });

  it('wait through an approval and a broken connection', async () => {
    let streams = 0;
    const counting = (url, init) => fetch(url, init).finally(() => (streams += Number(url.includes('/events'))));
    const progress = [];
    const calling = clientWith({ url: `http://127.0.0.1:${proxy.port}`, fetch: counting }).call(
      'refund.create',
      { cents: 5 },
      { onProgress: (one) => progress.push(one) },
    );
    await until('the stream', () => streams > 0 && progress.at(-1).approval_id);
    proxy.cut();
    await decide(reach, progress.at(-1));
    await backend.received('refund.create');
    proxy.mend();
    expect((await calling).status).toBe('succeeded');
    expect(progress.filter(({ status }) => status === 'awaiting_approval')).toHaveLength(1);
  });

  it('can be left at an approval, given up on, and withdrawn', async () => {
    const { status, request_id: id } = await client.submit('refund.create', { cents: 6 });
    expect(status).toBe('awaiting_approval');
    const waiting = new AbortController();
    const onProgress = () => waiting.abort(new Error('enough'));
    await expect(client.result(id, { signal: waiting.signal, onProgress })).rejects.toThrow('enough');
    expect(await client.cancel(id)).toBe(true);
    expect((await client.result(id)).status).toBe('cancelled');
  });

  it('include asks', async () => {
    const result = await client.ask('where is order 7', { session: 'talk' });
    expect(result).toMatchObject({ session: 'talk', status: expect.stringMatching(/succeeded|needs_input/) });
  });
});

describe('server-sent events', () => {
  const open = async (id, headers = {}, as = {}) =>
    fetch(`${reach.url}/v1/requests/${id}/events`, {
      headers: { authorization: `Bearer ${await reach.token(as)}`, ...headers },
    });

  it('give progress and then the result, to its owner alone, and resume after the last one seen', async () => {
    const release = backend.hold('held');
    await reach.post({ id: 'held-1', tool: 'held' }, {}, 0);
    const stream = await open('held-1');
    expect((await open('held-1', {}, { user: 'someone' })).status).toBe(404);
    release();
    const events = [...(await stream.text()).matchAll(/^id: (.*)\nevent: (.*)\ndata: (.*)\n\n/gm)];
    expect(events.map(([, , name]) => name)).toEqual(['progress', 'result']);
    expect(events[1][3]).toBe((await reach.http('GET', '/v1/requests/held-1')).text);
    expect(await (await open('held-1', { 'last-event-id': events[0][1] })).text()).toContain('event: result');
    expect((await open('held-1', { 'last-event-id': events[1][1] })).status).toBe(204);
  });

  it('go on to the resolution of an unknown write, which is never sent again', async () => {
    backend.on('lost', (_, response) => answer(response, 500));
    const { request_id, status } = await client.call('lost', {});
    const events = client.watch(request_id);
    expect([status, (await events.next()).value.type]).toEqual(['unknown', 'reach.result']);
    const body = { agent: 'helpdesk', request_id, status: 'succeeded' };
    await reach.http('POST', '/v1/resolutions', { as: { operator: true }, body });
    expect(await Array.fromAsync(events)).toMatchObject([{ type: 'reach.resolution', data: { status: 'succeeded' } }]);
    expect(backend.hits('lost')).toHaveLength(1);
  });
});

describe("a model's tools", () => {
  it.each(FORMATS)('are listed for %s, within its rules', async (format) => {
    for (const compact of [false, true]) {
      const definitions = readDefinitions(format, await client.tools(format, { compact }));
      expect(definitions.filter(({ faults }) => faults.length)).toEqual([]);
      expect(definitions.map(({ name }) => name)).toContain(compact ? 'reach_call_tool' : 'order_get');
      expect(definitions.map(({ name }) => name)).not.toContain('secret');
    }
  });

  it('are compact when the provider would refuse so many', async () => {
    const list = (format) => reach.http('GET', `/v1/tools?format=${format}`, { as: { tenant: 'globex' } });
    expect([(await list('openai')).body.compact, (await list('anthropic')).body.compact]).toEqual([true, false]);
    expect((await list('cohere')).body).toMatchObject({ status: 400, detail: expect.stringContaining('anthropic') });
  });

  const TURNS = {
    openai: {
      say: (calls) => ({
        role: 'assistant',
        tool_calls: calls.map(([id, name, args]) => ({
          id,
          type: 'function',
          function: { name, arguments: JSON.stringify(args) },
        })),
      }),
      hear: (messages) => messages.map(({ tool_call_id, content }) => [tool_call_id, JSON.parse(content)]),
    },
    'openai-responses': {
      say: (calls) => [
        { type: 'reasoning', id: 'rs_1' },
        ...calls.map(([call_id, name, args]) => ({
          type: 'function_call',
          id: 'fc',
          call_id,
          name,
          arguments: JSON.stringify(args),
        })),
      ],
      hear: (items) => items.map(({ call_id, output }) => [call_id, JSON.parse(output)]),
    },
    anthropic: {
      say: (calls) => ({
        content: [
          { type: 'text', text: 'On it.' },
          ...calls.map(([id, name, input]) => ({ type: 'tool_use', id, name, input })),
        ],
      }),
      hear: ([{ content }]) =>
        content.map((block) => [block.tool_use_id, { ...JSON.parse(block.content), flagged: block.is_error }]),
    },
    gemini: {
      say: (calls) => ({ parts: calls.map(([id, name, args]) => ({ functionCall: { id, name, args } })) }),
      hear: ([{ parts }]) =>
        parts.map(({ functionResponse: { id, response } }) => [
          id,
          response.output ?? { ...response.error, flagged: true },
        ]),
    },
  };

  it.each(Object.entries(TURNS))('are answered by id for %s, whichever ends first', async (format, { say, hear }) => {
    const count = backend.hits('second').length;
    backend.on('first', () => backend.received('second', count + 1).then(() => ({ from: 'first' })));
    backend.on('second', () => ({ from: 'second' }));
    const calls = [
      ['a', 'first', {}],
      ['b', 'second', {}],
      ['c', 'order_get', { id: 'one' }],
      ['d', 'order_get', { id: 1, note: null }],
    ];
    const { body } = await reach.http('POST', '/v1/tool-calls', { body: { format, id: format, message: say(calls) } });
    const heard = Object.fromEntries(hear(body.messages));
    expect(heard).toMatchObject({
      a: { output: { from: 'first' } },
      b: { output: { from: 'second' } },
      c: { error: { type: 'invalid_arguments' }, ...(!format.startsWith('openai') && { flagged: true }) },
      d: { status: 'succeeded' },
    });
    // The same turn again, through the client and in another order, repeats nothing.
    expect(
      Object.fromEntries(hear(await client.runToolCalls(format, say(calls.toReversed()), { id: format }))),
    ).toEqual(heard);
    expect(backend.hits('second')).toHaveLength(count + 1);
  });

  it("are not called from another provider's message, or under one id twice", async () => {
    const run = async (message) =>
      (await reach.http('POST', '/v1/tool-calls', { body: { format: 'gemini', message } })).body;
    const call = ['a', 'pay', {}];
    expect(await run(TURNS.openai.say([call]))).toMatchObject({
      status: 400,
      detail: expect.stringContaining('parts'),
    });
    expect(await run(TURNS.gemini.say([call, call]))).toMatchObject({
      status: 400,
      detail: expect.stringContaining('same id'),
    });
  });

  it('serve the AI SDK example', async () => {
    backend.on('order.get', () => ({ status: 'shipped' }));
    backend.on('chat', ({ body: { messages } }) => {
      const last = messages.at(-1);
      const message =
        last.role === 'tool'
          ? { role: 'assistant', content: last.content }
          : TURNS.openai.say([['a', 'order_get', { id: 7 }]]);
      return { choices: [{ message, finish_reason: message.content ? 'stop' : 'tool_calls' }] };
    });
    const env = { REACH_URL: reach.url, REACH_TOKEN: await reach.token(), MODEL_URL: backend.url, MODEL: 'scripted' };
    const { stdout, stderr } = await exec(process.execPath, [`${ROOT}examples/ai-sdk/agent.mjs`, 'Where is order 7?'], {
      env,
    });
    expect(stdout || stderr).toContain('"output":{"status":"shipped"}');
    expect(backend.hits('chat')[0].body.tools.map((tool) => tool.function.name)).toContain('refund_create');
  });
});

describe('the OpenAPI document', () => {
  let document, operations;
  beforeAll(async () => {
    document = (await reach.http('GET', '/openapi.json', { as: null })).body;
    operations = Object.entries(document.paths).flatMap(([path, methods]) =>
      Object.entries(methods).map(([method, operation]) => ({ method: method.toUpperCase(), path, ...operation })),
    );
  });

  it('describes what the gateway answers', async () => {
    const ajv = new Ajv2020({ strict: false, validateFormats: false }).addSchema(document, 'api');
    const listings = operations.filter(
      ({ method, path, parameters }) =>
        method === 'GET' && !path.startsWith('/console') && !parameters.some((one) => one.required),
    );
    const exchanges = [
      ['POST', '/v1/calls', { tool: 'order.get', arguments: { id: 1 } }],
      ['POST', '/v1/calls', { tool: 'refund.create', arguments: { cents: 9 } }],
      ['POST', '/v1/asks', { text: 'where is my order' }],
      ['POST', '/v1/routes/dry', { text: 'where is my order' }],
      ['POST', '/v1/tool-calls', { format: 'gemini', message: { parts: [{ functionCall: { name: 'nothing' } }] } }],
      ...listings.map(({ path }) => ['GET', path, undefined, SUPERVISOR]),
    ];
    for (const [method, path, sent, as] of exchanges) {
      const { status, body } = await reach.http(method, path, { body: sent, as });
      const operation = `api#/paths/${path.replaceAll('/', '~1')}/${method.toLowerCase()}`;
      ajv.validate(`${operation}/responses/${status}/content/application~1json/schema`, body);
      expect([path, ajv.errors]).toEqual([path, null]);
    }
  });

  it('says which routes need a token, and which a scope', async () => {
    for (const { method, path, security } of operations) {
      const reasonFor = async (headers) =>
        /"reason":"(\w+)"/.exec(
          await (await fetch(reach.url + path.replaceAll(/\{\w+\}/g, 'acme'), { method, headers })).text(),
        )?.[1];
      expect([method, path, (await reasonFor({})) === 'missing_token']).toEqual([method, path, security.length > 0]);
      if (!security[0]?.token.length) continue;
      expect([path, await reasonFor({ authorization: `Bearer ${await reach.token()}` })]).toEqual([path, 'forbidden']);
    }
  });
});
