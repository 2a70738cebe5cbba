import { once } from 'node:events';
import { rm } from 'node:fs/promises';
import { request } from 'node:http';
import { startBackend } from '../support/backend.ts';
import { IN_CLUSTER, startInstallation } from '../support/installation.ts';
import { cli } from '../support/processes.ts';
import { until } from '../support/waiting.ts';
import { httpBackend, readTool, scratchFolder, takes, tenantFiles, writeFiles } from '../support/workspace.ts';

const TEXT = { type: 'string' };

let backend, reach, scratch;
beforeAll(async () => {
  [backend, scratch] = await Promise.all([startBackend(), scratchFolder()]);
  reach = await startInstallation(filesOf('acme', [readTool('look')]), { env: { REACH_ENVIRONMENT: 'production' } });
});
afterAll(() => Promise.all([reach?.stop(), backend.close(), rm(scratch, { recursive: true })]));

const filesOf = (tenant, tools, more = {}) => ({
  ...tenantFiles({ tenant, tools, backends: { main: httpBackend(`${backend.url}/test`) }, ...more }),
  [`${tenant}/environments/production.yaml`]: { backends: { main: { url: backend.url } } },
  [`${tenant}/environments/staging.yaml`]: {},
});

async function apply(tenant, tools, ...args) {
  await writeFiles(scratch, filesOf(tenant, tools));
  return reach.cli('apply', scratch, '--tenant', tenant, '--env', 'production', ...args);
}

const admin = (tenant, path, body?) =>
  reach.http(body ? 'POST' : 'GET', `/v1/catalog${path}`, { as: { tenant, agent: 'operator', operator: true }, body });
const toolsOf = async (tenant) => (await admin(tenant, '')).body.definition.tools.map(({ name }) => name);

const callEnds = (tenant, tool, ending, args = {}) =>
  until(`${tool} to end as ${ending}`, async () => {
    const { body } = await reach.post({ tool, arguments: args }, { tenant });
    return (body.error?.type ?? body.status) === ending;
  });

it('serves a new tenant and its tools without a restart, at the endpoint of the environment', async () => {
  expect((await apply('fresh', [readTool('first')])).stdout).toMatch(/\+ tool first\n.*Published #1 of fresh/s);
  await callEnds('fresh', 'first', 'succeeded');
  expect([backend.hits('first').length, backend.hits('test').length]).toEqual([1, 0]);
});

it('shows a readable diff, publishes nothing in a dry run, and rolls back step by step', async () => {
  await apply('shop', [readTool('a'), readTool('b')]);
  const next = [readTool('a', { auth_scopes: [], execution: { timeout_ms: 900 } }), readTool('c')];
  const { stdout } = await apply('shop', next, '--dry-run');
  expect(stdout).toContain(
    ['~ tool a', '    auth_scopes: - "use"', '    execution/timeout_ms: (none) → 900', '- tool b', '+ tool c'].join(
      '\n',
    ),
  );
  expect(await toolsOf('shop')).toEqual(['a', 'b']);

  await apply('shop', next, '--note', 'swap b for c');
  await apply('shop', [readTool('d')]);
  expect((await reach.cli('rollback', '--tenant', 'shop')).stdout).toContain('- tool d');
  expect(await toolsOf('shop')).toEqual(['a', 'c']);
  await admin('shop', '/rollback', {});
  await callEnds('shop', 'b', 'succeeded');
  expect((await admin('shop', '/rollback', {})).body.detail).toContain('no earlier revision');

  expect((await reach.cli('revisions', '--tenant', 'shop')).stdout).toMatch(
    /^#5 .* rollback .*#2 .* operator {2}swap b for c/s,
  );
  expect((await admin('shop', '/revisions/3')).body.changes).toContainEqual({
    kind: 'tool',
    name: 'd',
    action: 'added',
  });
  expect((await admin('shop', '/rollback', { to: 3, base: 4 })).status).toBe(409);
  expect((await admin('shop', '/rollback', { to: 3, base: 5 })).body.published.number).toBe(6);
});

it('publishes a workspace that takes over an added tool, though no tool changes', async () => {
  await apply('heir', [readTool('a')]);
  await admin('heir', '/additions', { tools: [readTool('b')] });
  const both = [readTool('a'), readTool('b')];
  expect((await apply('heir', both, '--prune')).stdout).toMatch(/no changes\nPublished #3/);
  expect((await apply('heir', both)).stdout).not.toContain('Published');
  const { definition, added } = (await admin('heir', '')).body;
  const plan = (await admin('heir', '/apply', { definition, environment: 'production', dry_run: true })).body;
  expect([added.tools, plan.unchanged]).toEqual([[], true]);
});

it('refuses a revision that was built for another environment, or for a misspelt one', async () => {
  expect(await apply('acme', [], '--env', 'staging')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(
      'built for the environment "staging", and the installation has the environment "production"',
    ),
  });
  expect((await apply('acme', [], '--env', 'prodution')).stderr).toContain('did you mean "production"?');
  expect(await toolsOf('acme')).toEqual(['look']);
});

it('refuses a changed schema under a version that was ever published', async () => {
  const definition = (...tools) => ({ settings: {}, backends: { main: httpBackend(backend.url) }, tools });
  const send = (...tools) => admin('strict', '/apply', { environment: 'production', definition: definition(...tools) });
  await send(readTool('find', takes({ id: TEXT })));
  const { code, stdout } = await apply('strict', [
    readTool('find', { version: '1.1.0', ...takes({ id: TEXT, shop: TEXT }) }),
  ]);
  expect([code, stdout]).toEqual([
    1,
    expect.stringMatching(/breaking: .*"shop" is now required.*needs version 2\.0\.0/s),
  ]);

  expect((await send()).status).toBe(200);
  expect((await send(readTool('find', takes({ key: TEXT })))).body.detail).toContain('published with another schema');
  expect((await send(readTool('find', { version: '2.0.0', ...takes({ key: TEXT }) }))).status).toBe(200);
});

// A shared installation drops no tenant for a folder's sake.
const inDev = IN_CLUSTER ? it.skip : it;

inDev('serves a tenant again that has left the workspace, when it is applied unchanged', async () => {
  await writeFiles(reach.workspace, filesOf('guest', [readTool('stay')]));
  await reach.restart('gateway', 'SIGTERM');
  await callEnds('guest', 'stay', 'succeeded');
  await reach.restart('gateway', 'SIGTERM', () => rm(`${reach.workspace}/guest`, { recursive: true }));
  expect((await reach.post({ tool: 'stay' }, { tenant: 'guest' })).status).toBe(401);

  await apply('guest', [readTool('stay')]);
  await callEnds('guest', 'stay', 'succeeded');
});

it('lets one of several racing publishers win', async () => {
  await apply('race', []);
  const add = (name) => admin('race', '/additions', { base: 1, tools: [readTool(name)] });
  const answers = await Promise.all(['a', 'b', 'c', 'd'].map(add));
  expect(answers.map(({ status }) => status).sort()).toEqual([200, 409, 409, 409]);
  expect(await toolsOf('race')).toHaveLength(1);
});

it('imports an uploaded document, publishes its tools, and keeps them through applies and restarts', async () => {
  const parameters = [{ $ref: 'parts.yaml#/id' }, { name: 'X-Shop', in: 'header', schema: TEXT }];
  const document = JSON.stringify({
    openapi: '3.1.0',
    info: { description: 'larger than an ordinary request may be '.repeat(40_000) },
    paths: {
      '/pets/{id}': { get: { operationId: 'getPet', parameters } },
      '/x': { get: { parameters: [{ $ref: 'package.json#/name' }] } },
    },
  });
  const files = { 'parts.yaml': 'id: {name: id, in: path, schema: {type: integer}}' };
  const { tools, skipped } = (await admin('acme', '/imports/openapi', { document, files, backend: 'zoo' })).body;
  expect(skipped).toEqual([{ operation: 'GET /x', reason: 'the file package.json is missing' }]);

  const draft = (await admin('acme', '/additions', { tools, dry_run: true })).body;
  expect(draft.findings).toContainEqual(
    expect.objectContaining({ severity: 'error', subject: 'tool zoo.getPet', path: '/backend' }),
  );
  await admin('acme', '/additions', {
    tools,
    backends: { zoo: httpBackend(backend.url) },
    grants: { user: ['zoo.read'] },
  });
  await callEnds('acme', 'zoo.getPet', 'succeeded', { id: 7, 'X-Shop': 'north' });
  expect(backend.hits('pets')[0]).toMatchObject({ url: '/pets/7', headers: { 'x-shop': 'north' } });

  expect((await apply('acme', [readTool('look')])).stdout).toMatch(
    /no changes\nKept.*backend zoo.*zoo\.read.*tool zoo\.getPet/,
  );
  await writeFiles(reach.workspace, filesOf('acme', [readTool('look'), readTool('more')]));
  await reach.restart('gateway', 'SIGTERM');
  expect(await toolsOf('acme')).toEqual(['look', 'more', 'zoo.getPet']);

  expect((await admin('acme', '/additions', { remove: { tools: ['look'] } })).body.detail).toContain(
    "workspace's tools",
  );
  expect((await apply('acme', [readTool('look')], '--prune')).stdout).toContain('- tool zoo.getPet');
  expect((await admin('acme', '')).body.added).toEqual({ tools: [], backends: [], grants: {} });
  await callEnds('fresh', 'first', 'succeeded');
});

it('refuses a large body from a token without the admin scope before it has been sent', async () => {
  const headers = { authorization: `Bearer ${await reach.token()}`, 'content-length': 50_000_000 };
  const upload = request(`${reach.url}/v1/catalog/apply`, { method: 'POST', headers }).on('error', () => {});
  upload.write('{');
  const [{ statusCode }] = await once(upload, 'response');
  upload.destroy();
  expect(statusCode).toBe(403);
});

it('clears the fields of an imported update that are named, and takes a null for absent', async () => {
  const properties = { name: TEXT, phone: { ...TEXT, nullable: true }, note: { ...TEXT, nullable: true } };
  const requestBody = { content: { 'application/json': { schema: { type: 'object', properties } } } };
  const paths = { '/contacts': { patch: { operationId: 'edit', requestBody } } };
  const document = JSON.stringify({ openapi: '3.0.3', paths });
  const [tool] = (await admin('acme', '/imports/openapi', { document, backend: 'main' })).body.tools;
  await admin('acme', '/additions', { tools: [{ ...tool, risk_level: 'low', auth_scopes: [] }] });
  await callEnds('acme', 'main.edit', 'invalid_arguments', { clear_fields: ['name'] });
  await callEnds('acme', 'main.edit', 'succeeded', { name: 'Ann', note: null, clear_fields: ['phone'] });
  expect(backend.hits('contacts').map(({ url, body }) => [url, body])).toEqual([
    ['/contacts', { name: 'Ann', phone: null }],
  ]);
});

it("needs the admin scope, in the token's own tenant", async () => {
  for (const [as, status] of [
    [{}, 403],
    [null, 401],
  ]) {
    expect((await reach.http('GET', '/v1/catalog', { as })).status).toBe(status);
    expect((await reach.http('POST', '/v1/catalog/apply', { as, body: {} })).status).toBe(status);
  }
  const token = await reach.token({ tenant: 'shop', operator: true });
  const { stderr } = await cli(['apply', scratch, '--tenant', 'acme', '--token', token, '--url', reach.url]);
  expect(stderr).toContain('The token is for the tenant "shop"');
});
