// Importing, checking and applying generated APIs of 500 and 5,000 operations.
import { readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startInstallation } from '../support/installation.ts';
import { cli } from '../support/processes.ts';
import { times } from '../support/waiting.ts';
import { httpBackend, scratchFolder, tenantFiles, writeFiles } from '../support/workspace.ts';

function documentOf(resources: number) {
  const field = (name: string) => ({
    type: 'string',
    maxLength: 200,
    description: `The ${name}, as the customer gave it.`,
  });
  const content = (n: number) => ({ 'application/json': { schema: { $ref: `#/components/schemas/Thing${n}` } } });
  const parameters = [
    { name: 'id', in: 'path', required: true, schema: { type: 'string', pattern: '^[0-9]+$' } },
    { name: 'fields', in: 'query', explode: false, schema: { type: 'array', items: { type: 'string' } } },
  ];
  const operation = (verb: string, n: number) => ({
    operationId: `${verb}Thing${n}`,
    summary: `Use to ${verb} a thing of kind ${n}`,
    parameters,
    responses: { 200: { description: 'The thing', content: content(n) } },
  });
  const paths = times(resources, (n) => [
    `/things${n}/{id}`,
    { get: operation('read', n), put: { ...operation('replace', n), requestBody: { content: content(n) } } },
  ]);
  const schemas = times(resources, (n) => [
    `Thing${n}`,
    {
      type: 'object',
      properties: Object.fromEntries(times(8, (index) => [`field${index}`, field(`value ${n}.${index}`)])),
    },
  ]);
  return { openapi: '3.0.3', paths: Object.fromEntries(paths), components: { schemas: Object.fromEntries(schemas) } };
}

async function measureAll(operations: number) {
  const folder = await scratchFolder();
  const [file, workspace, usage] = ['api.json', 'workspace', 'usage'].map((name) => join(folder, name));
  const files = tenantFiles({
    tools: [],
    backends: { main: httpBackend('http://backend.test', { health: { enabled: false } }) },
  });
  await writeFiles(workspace, files);
  writeFileSync(file, JSON.stringify(documentOf(operations / 2)));
  const report = `import {writeFileSync} from 'node:fs'; process.on('exit', () => writeFileSync(${JSON.stringify(usage)}, JSON.stringify(process.resourceUsage())))`;
  const env = { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(report)}` };

  async function measure(name: string, args: string[]) {
    const startedAt = performance.now();
    const { code, stderr } = await cli(args, { env });
    if (code) throw new Error(stderr);
    const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(readFileSync(usage, 'utf8'));
    const seconds = ((performance.now() - startedAt) / 1000).toFixed(1);
    return {
      operations,
      command: name,
      seconds,
      "the command's CPU seconds": ((userCPUTime + systemCPUTime) / 1e6).toFixed(1),
      MiB: Math.round(maxRSS / 1024),
    };
  }

  const reach = await startInstallation(files);
  try {
    const size = `${(statSync(file).size / 1e6).toFixed(1)} MB`;
    return [
      await measure(`import openapi, ${size}`, [
        'import',
        'openapi',
        file,
        '--backend',
        'main',
        '--out',
        join(workspace, 'acme/tools'),
      ]),
      await measure('check', ['check', workspace]),
      await measure('apply', ['apply', workspace, '--data', reach.data, '--url', reach.url]),
    ];
  } finally {
    await reach.stop();
    rmSync(folder, { recursive: true });
  }
}

export const run = async () => [...(await measureAll(500)), ...(await measureAll(5000))];
