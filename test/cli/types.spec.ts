import { mkdir, rm, symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { cli, exec, ROOT } from '../support/processes.ts';
import { httpBackend, readTool, scratchFolder, takes, tenantFiles, writeFiles } from '../support/workspace.ts';

const filter = { type: 'object', properties: { all: { type: 'array', items: { $ref: '#/$defs/filter' } } } };
const tools = [
  readTool('order.get', {
    description: 'Use it. */ export const leaked = 1; /*',
    ...takes(
      {
        id: { type: 'string', description: '*/ oops' },
        'view[as]': { enum: ['short', 'long'] },
        by: { type: 'string' },
      },
      ['id', 'by'],
    ),
    inject: { by: 'caller.agent' },
    output_schema: takes({ total: { type: 'integer' }, cost: { type: 'integer' } }).input_schema,
    mask: { '/cost': 'use' },
  }),
  readTool('find-all', {
    input_schema: { ...takes({ where: { $ref: '#/$defs/filter' } }).input_schema, $defs: { filter } },
  }),
  readTool('free'),
];
const backends = { main: httpBackend('http://127.0.0.1:8701') };

const PROGRAM = `
import { connectKafka, ReachClient, RequestError } from 'agent-reach/client';
import type { Tools } from './tools.js';

const reach = new ReachClient<Tools>({ url: '', token: '' });
const { output, status } = await reach.call('order.get', { id: 'A', 'view[as]': 'short' });
const total: number | undefined = output?.total;
await reach.call('find-all', { where: { all: [{ all: [] }] } });
await reach.call('free', { anything: 1 });
await new ReachClient({ url: '', token: '' }).call('untyped', { anything: 1 });
// @ts-expect-error
await reach.call('order.gte', { id: 'A' });
// @ts-expect-error
await reach.call('order.get', { id: 'A', by: 'injected' });
// @ts-expect-error
await (await connectKafka<Tools>({ brokers: [], tenant: '' })).call('order.get', { id: 1 });
// @ts-expect-error
const masked: number = output!.cost;
// @ts-expect-error
status === 'running';
// @ts-expect-error
new RequestError('other', '');
`;

let folder;
beforeAll(async () => {
  folder = await scratchFolder();
  await writeFiles(join(folder, 'workspace'), {
    ...tenantFiles({ backends, tools }),
    ...tenantFiles({ tenant: 'globex', backends, tools: [] }),
  });
});
afterAll(() => rm(folder, { recursive: true }));

it('writes types that hold a program to the tools, with the declarations that the package ships', async () => {
  await cli(['types', join(folder, 'workspace'), '--tenant', 'acme', '--out', join(folder, 'tools.ts')]);
  const compilerOptions = { module: 'nodenext', strict: true, noEmit: true, skipLibCheck: true, types: [] };
  await writeFiles(folder, { 'main.mts': PROGRAM, 'tsconfig.json': JSON.stringify({ compilerOptions }) });
  await mkdir(join(folder, 'node_modules'));
  await symlink(ROOT, join(folder, 'node_modules/agent-reach'));
  expect(await exec(process.execPath, [`${ROOT}node_modules/ts7/bin/tsc`, '-p', folder])).toMatchObject({
    code: 0,
    stdout: '',
  });
});

it('asks which tenant is meant', async () => {
  expect(await cli(['types', join(folder, 'workspace')])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('acme, globex'),
  });
});
