import { mkdir } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { startBackend } from '../support/backend.ts';
import { startInstallation } from '../support/installation.ts';
import { cli, reachProcess } from '../support/processes.ts';
import { until } from '../support/waiting.ts';
import { httpBackend, readTool, takes, tenantFiles, writeFiles } from '../support/workspace.ts';

const ORDER = {
  type: 'object',
  properties: {
    order_id: { type: 'string' },
    number: { type: 'string', pattern: '^(A|B)-[0-9]{6}$' },
    stage: { enum: ['paid', 'shipped'] },
    parent: { $ref: '#' },
  },
  required: ['order_id', 'number', 'stage'],
};

let backend, reach;
beforeAll(async () => {
  backend = await startBackend();
  const { parent: _, ...properties } = ORDER.properties;
  const tools = [
    readTool('order', { ...takes({ order_id: { type: 'string' } }), output_schema: { ...ORDER, properties } }),
    readTool('tree', { output_schema: ORDER }),
  ];
  reach = await startInstallation(tenantFiles({ tools, backends: { main: httpBackend(backend.url) } }), {
    devArgs: ['--mock'],
  });
});
afterAll(() => Promise.all([reach?.stop(), backend.close()]));

const printed = (text: string) => until(text, () => reach.processes[0].printed.find((line) => line.includes(text)));

it('answers from the output schema with --mock, and reaches no backend', async () => {
  expect((await reach.call('order', { order_id: 'mine' })).output).toEqual({
    order_id: 'mine',
    number: expect.stringMatching(/^A-\d{6}$/),
    stage: 'paid',
  });
  expect((await reach.call('tree')).status).toBe('succeeded');
  expect([...backend.hits('order'), ...backend.hits('')]).toEqual([]);
});

it('reloads on a change, and keeps the last sound version through a mistake', async () => {
  await writeFiles(reach.workspace, { 'acme/tools/new.yaml': readTool('new') });
  await printed('Reloaded: 1 tenant, 3 tools');
  await writeFiles(reach.workspace, { 'acme/tools/new.yaml': readTool('new', { category: 'reed' }) });
  expect(await printed('must be one of read, write')).toMatch(/new\.yaml:\d+: error/);
  expect((await reach.call('new')).status).toBe('succeeded');

  // While developing, a schema may change under its version.
  await writeFiles(reach.workspace, { 'acme/tools/new.yaml': readTool('new', takes({ id: {} })) });
  await until('the new schema', async () => (await reach.call('new')).error?.type === 'invalid_arguments');
});

it('locks its data folder, and frees it even when killed', async () => {
  const second = await cli(['dev', reach.workspace, '--data', reach.data, '--port', '0', '--mock']);
  expect(second).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Another process is using the data folder'),
  });
  expect((await reach.cli('call', 'tree', '--tenant', 'acme', '--agent', 'helpdesk')).code).toBe(0);
  await reach.restart('all');
  expect((await reach.call('tree')).status).toBe('succeeded');
});

it('does not start on a workspace with a mistake', async () => {
  const { code, stderr } = await cli(['dev', `${reach.workspace}/acme`, '--port', '0', '--data', reach.data]);
  expect([code, stderr]).toEqual([1, expect.stringContaining("this is one tenant's folder")]);
});

it('starts when TMPDIR is a relative path, and names one that is too long for a socket', async () => {
  await reach.restart('all', 'SIGTERM', async () => {
    const args = ['dev', reach.workspace, '--data', reach.data, '--mock'];
    const long = join(dirname(reach.data), 'x'.repeat(110));
    await mkdir(long);
    await expect(reachProcess('dev', args, { TMPDIR: long }).start()).rejects.toThrow('Set TMPDIR');

    const env = { TMPDIR: relative('.', dirname(reach.data)) };
    const dev = reachProcess('dev', args, env);
    try {
      await dev.start();
      expect((await fetch(`${dev.url}/readyz`)).status).toBe(200);
    } finally {
      await dev.kill();
    }
  });
});
