import { jwtVerify } from 'jose';
import { generateKeyPairSync } from 'node:crypto';
import { join } from 'node:path';
import { brotliCompressSync, deflateSync, gzipSync, zstdCompressSync } from 'node:zlib';
import { answer, closedPort, startBackend } from '../support/backend.ts';
import { startCollector } from '../support/collector.ts';
import { ONE_EXECUTOR } from '../support/examples.ts';
import { IN_CLUSTER, startInstallation } from '../support/installation.ts';
import { sql } from '../support/postgres.ts';
import { times, until } from '../support/waiting.ts';
import { httpBackend, readTool, takes, tenantFiles, writeFiles, writeTool } from '../support/workspace.ts';

const KEY = 'k3y/with+odd&signs';
const key = { secret: 'key' };
const signer = generateKeyPairSync('ec', { namedCurve: 'P-256' });
const RECORDS = times(7, (id) => ({ id }));

let backend, elsewhere, collector, reach;
beforeAll(async () => {
  [backend, elsewhere, collector] = await Promise.all([startBackend(), startBackend(), startCollector()]);
  const client = (issuer, more = {}) => ({
    type: 'client_credentials',
    token_url: `${backend.url}/${issuer}`,
    client_id: 'app',
    client_secret: key,
    ...more,
  });
  const perUser = (issuer, more) => client(issuer, { type: 'token_exchange', signing_key: { secret: 'pem' }, ...more });
  const auths = {
    header: { type: 'api_key', name: 'X-Api-Key', key },
    query: { type: 'api_key', in: 'query', name: 'api_key', key },
    cookie: { type: 'api_key', in: 'cookie', name: 'sid', key },
    basic: { type: 'basic', username: 'ann', password: key },
    bearer: { type: 'bearer', token: key },
    rotated: { type: 'bearer', token: { secret: 'rotated' } },
    unset: { type: 'bearer', token: { secret: 'of-globex' } },
    oauth: client('issuer', { scopes: ['a', 'b'], parameters: { audience: 'crm' } }),
    revoked: client('reissuer', { client_auth: 'body' }),
    refused: client('refuser'),
    tasks: client('task-issuer'),
    login: {
      type: 'login',
      url: `${backend.url}/signin`,
      body: { user: 'ann', password: key },
      token: '/data/id',
      header: 'X-Session',
    },
    exchanged: perUser('exchanger', { issuer: 'reach', key_id: 'k1' }),
    asserted: perUser('asserter', { grant: 'jwt_bearer' }),
  };
  const paged = (name, pagination, more = {}) => readTool(name, { pagination, ...more });
  const small = { execution: { max_response_bytes: 1000 } };
  const holds = (properties) => ({ output_schema: { type: 'object', properties } });
  reach = await startInstallation(
    {
      ...tenantFiles({
        backends: {
          main: httpBackend(backend.url, { headers: { 'X-Version': '7' } }),
          ...Object.fromEntries(
            Object.entries(auths).map(([name, auth]) => [name, httpBackend(backend.url, { auth })]),
          ),
        },
        tools: [
          ...Object.keys(auths).map((name) => readTool(name, { backend: name })),
          writeTool('revoked-write', { backend: 'revoked' }),
          writeTool('echo', { backend: 'basic' }),
          writeTool('task', { backend: 'tasks', long_running: { callback: {}, succeeded: 'has(body.heard)' } }),
          paged('by-link', { style: 'link' }, { backend: 'query' }),
          paged('by-url', { style: 'url', items: '/value', next: '/@odata.nextLink' }),
          paged('by-cursor', {
            style: 'cursor',
            items: '/data',
            next: '/data/-1/id',
            has_more: '/more',
            argument: 'after',
            max_pages: 2,
          }),
          paged('by-page', { style: 'page', argument: 'page' }),
          paged('by-offset', { style: 'offset', argument: 'offset' }),
          paged('heavy', { style: 'page', argument: 'page' }, small),
          readTool('moved', { backend: 'bearer' }),
          writeTool('moved-write'),
          readTool('packed', small),
          readTool('xml', holds({ total: { type: 'number' }, line: { type: 'array' } })),
        ],
      }),
      ...tenantFiles({
        tenant: 'globex',
        backends: {
          main: httpBackend(backend.url),
          down: httpBackend([backend.url, `http://127.0.0.1:${await closedPort()}`]),
          locked: httpBackend(backend.url, {
            auth: { type: 'bearer', token: { secret: 'of-globex' } },
            health: { path: '/locked' },
          }),
          keyless: httpBackend(backend.url, { auth: auths.bearer }),
        },
        tools: [
          readTool('sound', {
            ...takes({ id: { type: 'integer' } }),
            example_arguments: [{ id: 7 }],
            ...holds({ ok: { type: 'boolean' } }),
          }),
          readTool('unexampled', takes({ id: { type: 'integer' } })),
          writeTool('untried'),
          readTool('misshapen', holds({ salary: { type: 'string' } })),
          readTool('orphan', { auth_scopes: ['nobody'] }),
          ...['down', 'locked', 'keyless'].map((name) => readTool(name, { backend: name })),
        ],
      }),
    },
    {
      ...ONE_EXECUTOR,
      env: collector.env,
      secrets: {
        'acme/key': `${KEY}\r\n`,
        'acme/rotated': 'the-first-token',
        'acme/pem': signer.privateKey.export({ type: 'pkcs8', format: 'pem' }),
        'globex/of-globex': 'belongs-to-globex',
      },
    },
  );
});
afterAll(async () => {
  await reach?.stop();
  await Promise.all([backend.close(), elsewhere.close(), collector.close()]);
});

const lastHit = (name) => backend.hits(name).at(-1);
const formOf = ({ raw }) => Object.fromEntries(new URLSearchParams(raw));
const queryOf = ({ url }) => Object.fromEntries(new URL(url, backend.url).searchParams);

describe('credentials', () => {
  it.each([
    ['header', { 'x-api-key': KEY }],
    ['cookie', { cookie: `sid=${KEY}` }],
    ['basic', { authorization: `Basic ${btoa(`ann:${KEY}`)}` }],
    ['bearer', { authorization: `Bearer ${KEY}` }],
  ])('sends %s', async (name, headers) => {
    expect((await reach.call(name)).status).toBe('succeeded');
    expect(lastHit(name).headers).toMatchObject(headers);
  });

  it('sends a key in the query, in place of an argument of that name', async () => {
    await reach.call('query', { q: 'a b', api_key: 'mine' });
    expect([...new URL(lastHit('query').url, backend.url).searchParams]).toEqual([
      ['q', 'a b'],
      ['api_key', KEY],
    ]);
  });

  it('picks up a rotated secret', async () => {
    await reach.call('rotated');
    expect(lastHit('rotated').headers.authorization).toBe('Bearer the-first-token');
    await writeFiles(join(reach.data, 'secrets'), { 'acme/rotated': 'the-second-token' });
    await until(
      'the new token',
      async () =>
        (await reach.call('rotated')) && lastHit('rotated').headers.authorization === 'Bearer the-second-token',
    );
  });

  it('sends nothing without its secret, though another tenant has one of that name', async () => {
    expect(await reach.call('unset')).toMatchObject({
      status: 'rejected',
      error: { retryable: false, message: 'The secret "of-globex" is not set.' },
    });
    expect(backend.hits('unset')).toEqual([]);
  });

  it('asks for one token however many calls wait', async () => {
    const release = backend.hold('issuer', { access_token: 'the-only-token', expires_in: '3600' });
    const ids = await Promise.all(times(20, () => reach.submit('oauth')));
    const [asked] = await backend.received('issuer');
    release();
    for (const id of ids) expect((await reach.result(id)).status).toBe('succeeded');
    expect(backend.hits('issuer')).toHaveLength(1);
    expect(formOf(asked)).toEqual({ grant_type: 'client_credentials', scope: 'a b', audience: 'crm' });
    expect(asked.headers.authorization).toBe(`Basic ${btoa(`app:${encodeURIComponent(KEY)}`)}`);
    expect(new Set(backend.hits('oauth').map(({ headers }) => headers.authorization))).toEqual(
      new Set(['Bearer the-only-token']),
    );
  });

  it('renews a revoked token once, and resends reads but no write', async () => {
    let valid = 1;
    backend.on('reissuer', (_hit, _response, count) => ({ access_token: `token-number-${count}` }));
    const guard = ({ headers }, response) =>
      headers.authorization === `Bearer token-number-${valid}` ? { ok: true } : answer(response, 401);
    backend.on('revoked', guard);
    backend.on('revoked-write', guard);
    await reach.call('revoked');
    expect(formOf(lastHit('reissuer'))).toMatchObject({ client_id: 'app', client_secret: KEY });

    valid = 2;
    const reads = await Promise.all(times(10, () => reach.call('revoked')));
    expect(reads.map(({ status }) => status)).toEqual(times(10, () => 'succeeded'));
    expect(backend.hits('reissuer')).toHaveLength(2);

    valid = 3;
    expect(await reach.call('revoked-write')).toMatchObject({ status: 'failed', error: { retryable: true } });
    expect(backend.hits('revoked-write')).toHaveLength(1);
    expect((await reach.call('revoked-write')).status).toBe('succeeded');
  });

  it("rejects a call when the issuer refuses the client, without the issuer's words", async () => {
    backend.on('refuser', (_hit, response) =>
      answer(response, 401, { error: 'invalid_client', error_description: KEY }),
    );
    expect(await reach.call('refused')).toMatchObject({
      status: 'rejected',
      error: { retryable: false, message: "The backend's credentials were refused." },
    });
    expect(backend.hits('refused')).toEqual([]);
  });

  it('logs in once, and keeps the token from the result', async () => {
    backend.on('signin', () => ({ data: { id: 'a-session-token' } }));
    backend.on('login', ({ headers }) => ({ session: headers['x-session'] }));
    await reach.call('login');
    expect((await reach.call('login')).output).toEqual({ session: '[secret]' });
    expect(backend.hits('signin').map(({ body }) => body)).toEqual([{ user: 'ann', password: KEY }]);
    expect(lastHit('login').headers['x-session']).toBe('a-session-token');
  });

  it.each([
    ['exchanged', 'exchanger', 'token-exchange', 'subject_token', 'reach'],
    ['asserted', 'asserter', 'jwt-bearer', 'assertion', 'app'],
  ])('gets each user a token of their own (%s)', async (tool, route, grant, field, issuer) => {
    backend.on(route, async (hit) => {
      const { payload } = await jwtVerify(formOf(hit)[field], signer.publicKey, {
        issuer,
        audience: `${backend.url}/${route}`,
      });
      return { access_token: `${payload.sub}-via-${payload.act.sub}` };
    });
    for (const user of ['ann', 'bob', 'ann']) await reach.call(tool, {}, { as: { user, roles: ['user'] } });
    expect(backend.hits(tool).map(({ headers }) => headers.authorization)).toEqual(
      ['ann', 'bob', 'ann'].map((user) => `Bearer ${user}-via-helpdesk`),
    );
    expect(backend.hits(route).map((hit) => formOf(hit).grant_type)).toEqual(
      times(2, () => `urn:ietf:params:oauth:grant-type:${grant}`),
    );
    expect(await reach.call(tool)).toMatchObject({
      status: 'rejected',
      error: { message: expect.stringContaining('names no user') },
    });
  });

  it('keeps an echoed secret out of results, logs, traces and the ledger', async () => {
    const encoded = btoa(`ann:${KEY}`);
    backend.on('echo', ({ headers, body }, response) =>
      answer(response, body.status, { heard: `canary ${headers.authorization} ${KEY} ${encodeURIComponent(KEY)}` }),
    );
    const results = [await reach.call('echo', { status: 200 }), await reach.call('echo', { status: 500 })];
    expect(results[0].output).toEqual({ heard: 'canary Basic [secret] [secret] [secret]' });
    const { trace_id: traceId } = results[1];
    await until('the log line', () => reach.logs().some((line) => line.trace_id === traceId));
    await until('the span', () => collector.spansOf(traceId).some(({ name }) => name === 'attempt echo'));
    const kept = IN_CLUSTER
      ? JSON.stringify(await sql(reach.databaseUrl, 'SELECT calls::text FROM executor.ledger calls'))
      : (await reach.http('GET', '/v1/unresolved', { as: { operator: true } })).text;
    expect(kept).toContain('canary');
    const everything =
      kept + JSON.stringify([results, reach.logs(), results.map((one) => collector.spansOf(one.trace_id))]);
    for (const spelling of [KEY, encoded, encodeURIComponent(KEY)]) expect(everything).not.toContain(spelling);
  });

  it('removes secrets and tokens from the body of a callback', async () => {
    backend.on('task-issuer', () => ({ access_token: 'token-of-the-task' }));
    const id = await reach.submit('task');
    const [{ headers }] = await backend.received('task');
    const body = JSON.stringify({ heard: `${headers.authorization} for ${KEY}` });
    await fetch(headers['reach-callback-url'], { method: 'POST', body });
    expect((await reach.result(id)).output).toEqual({ heard: 'Bearer [secret] for [secret]' });
  });
});

describe('pagination', () => {
  const from = (start) => RECORDS.slice(Number(start), Number(start) + 3);

  it.each([
    [
      'by-link',
      (hit, response) => {
        const { at = 0, api_key: given } = queryOf(hit);
        const link = `</by-link?at=0>; rel="first"${at < 6 ? `, <?at=${+at + 3}>; title="a, b"; rel="next"` : ''}`;
        answer(response, given === KEY ? 200 : 401, from(at), { link });
      },
    ],
    [
      'by-url',
      (hit) => {
        const { at = 0 } = queryOf(hit);
        return { value: from(at), '@odata.nextLink': at < 6 ? `${backend.url}/by-url?at=${+at + 3}` : undefined };
      },
    ],
    ['by-page', (hit) => from(((queryOf(hit).page ?? 1) - 1) * 3)],
    ['by-offset', (hit) => from(queryOf(hit).offset ?? 0)],
  ])('gathers every page %s', async (name, route) => {
    backend.on(name, route);
    expect((await reach.call(name)).output).toEqual({ items: RECORDS, more: false });
  });

  it('stops at max_pages, and says where to go on', async () => {
    backend.on('by-cursor', (hit) => {
      const start = Number(queryOf(hit).after ?? -1) + 1;
      return { data: from(start), more: start + 3 < RECORDS.length };
    });
    expect((await reach.call('by-cursor')).output).toEqual({ items: RECORDS.slice(0, 6), more: true, next: 5 });
    expect((await reach.call('by-cursor', { after: 5 })).output).toEqual({ items: RECORDS.slice(6), more: false });
    expect(lastHit('by-cursor').headers['x-version']).toBe('7');
  });

  it('holds all pages together to the size limit', async () => {
    backend.on('heavy', (_hit, _response, count) => [`${count}`.repeat(400)]);
    expect((await reach.call('heavy')).output).toEqual({
      items: ['1'.repeat(400), '2'.repeat(400)],
      more: true,
      next: 3,
    });
  });

  it.each([
    ['by-url', () => ({ value: RECORDS, '@odata.nextLink': `${elsewhere.url}/by-url` }), 'another origin'],
    ['by-url', () => ({ values: RECORDS }), 'without a list at /value'],
    ['by-page', () => RECORDS, 'the same page again'],
    ['by-page', (hit, response) => (queryOf(hit).page ? answer(response, 403) : RECORDS), 'HTTP 403'],
  ])('fails rather than pass a part for the whole (%s, %#)', async (name, route, cause) => {
    backend.on(name, route);
    expect(await reach.call(name)).toMatchObject({
      status: 'failed',
      error: { message: expect.stringContaining(cause) },
    });
    expect(elsewhere.hits('by-url')).toEqual([]);
  });
});

describe('redirects', () => {
  const redirect = (name, status, location) =>
    backend.on(name, (_hit, response) => answer(response, status, {}, { location }));

  it('follows one of a read within the origin, with its credentials', async () => {
    redirect('moved', 301, '/landed?x=1');
    expect((await reach.call('moved')).output).toEqual({ ok: true });
    expect(lastHit('landed')).toMatchObject({ url: '/landed?x=1', headers: { authorization: `Bearer ${KEY}` } });
  });

  it('follows none to another origin, and no circle', async () => {
    for (const location of [`${elsewhere.url}/landed`, `//127.0.0.1:${elsewhere.port}/landed`, '/moved']) {
      redirect('moved', 302, location);
      expect(await reach.call('moved')).toMatchObject({
        status: 'failed',
        error: { message: expect.stringContaining('302') },
      });
    }
    expect(elsewhere.hits('landed')).toEqual([]);
  });

  it('never resends a write', async () => {
    redirect('moved-write', 307, '/again');
    expect((await reach.call('moved-write')).status).toBe('unknown');
    expect(backend.hits('again')).toEqual([]);
  });
});

describe('bodies', () => {
  const pack = (encoding, bytes) =>
    backend.on('packed', (_hit, response) => void response.writeHead(200, { 'content-encoding': encoding }).end(bytes));

  it.each([
    ['gzip', gzipSync],
    ['deflate', deflateSync],
    ['br', brotliCompressSync],
    ['zstd', zstdCompressSync],
  ])('unpacks %s, within the size limit', async (encoding, compress) => {
    pack(encoding, compress('{"a": 1}'));
    expect((await reach.call('packed')).output).toEqual({ a: 1 });
    pack(encoding, compress(JSON.stringify('x'.repeat(100_000))));
    expect((await reach.call('packed')).error.message).toContain('too large');
    pack(encoding, '{"this is": "not compressed"}');
    expect((await reach.call('packed')).error.type).toBe('invalid_output');
  });

  it('reads XML as the output schema describes it', async () => {
    backend.on('xml', (_hit, response) =>
      answer(response, 200, '<order><total>1.50</total><line>a &amp; b</line></order>', {
        'content-type': 'application/xml',
      }),
    );
    expect((await reach.call('xml')).output).toEqual({ total: 1.5, line: ['a & b'] });
  });
});

describe('reach doctor', () => {
  it('names what is wrong with each tool, tries no write and shows no data', async () => {
    backend.on('misshapen', () => ({ salary: 987_654 }));
    backend.on('locked', (_hit, response) => answer(response, 401));
    const { code, stdout } = await reach.cli('doctor', '--tenant', 'globex', '--json');
    const found = Object.fromEntries(JSON.parse(stdout).tools.map((one) => [one.tool, one]));
    const ok = { status: 'ok' };
    const fault = (text) => ({ status: 'failed', detail: expect.stringContaining(text) });
    expect(found).toMatchObject({
      sound: { access: ok, connection: ok, answer: ok },
      unexampled: { connection: ok, answer: { status: 'skipped' } },
      untried: { connection: ok, answer: { status: 'skipped' } },
      misshapen: { answer: fault('/salary: expected string') },
      orphan: { access: fault('nobody') },
      down: { connection: fault('ECONNREFUSED') },
      locked: { connection: fault('credentials were refused') },
      keyless: { connection: fault('"key" is not set') },
    });
    expect([code, lastHit('sound').url, backend.hits('untried')]).toEqual([1, '/sound?id=7', []]);
    expect(stdout).not.toContain('987654');
  });

  it('takes names, and can do without calls', async () => {
    const before = backend.hits('sound').length;
    expect(await reach.cli('doctor', 'sound', '--no-call', '--tenant', 'globex')).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('0 of 1 tools have a fault'),
    });
    expect(backend.hits('sound')).toHaveLength(before);
  });

  it('is for admins, and names a tool that does not exist', async () => {
    const ask = (as) =>
      reach.http('POST', '/v1/doctor', { as: { tenant: 'globex', ...as }, body: { tools: ['suond'] } });
    expect((await ask({})).status).toBe(403);
    expect((await ask({ operator: true })).body).toMatchObject({
      status: 404,
      detail: expect.stringContaining('"sound"'),
    });
  });
});
