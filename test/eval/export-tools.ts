// Imports OpenAPI documents, serves them, and holds every tool's definition to each provider's rules.
//
//   npm run build && node test/eval/export-tools.ts DOCUMENT…
import { readdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { startInstallation } from '../support/installation.ts';
import { cli } from '../support/processes.ts';
import { FORMATS, readDefinitions } from '../support/providers.ts';
import { httpBackend, scratchFolder, tenantFiles } from '../support/workspace.ts';

const documents = process.argv.slice(2);
if (!documents.length) throw new Error('Name the OpenAPI documents.');

const folder = await scratchFolder();
const backends = {};
for (const [index, document] of documents.entries()) {
  const backend = `api${index}`;
  backends[backend] = httpBackend('http://127.0.0.1:8701', { health: { enabled: false } });
  const options = ['--backend', backend, '--out', join(folder, backend), '--read-scope', 'use', '--write-scope', 'use'];
  const { code, stderr } = await cli(['import', 'openapi', document, ...options]);
  if (code !== 0) throw new Error(stderr);
}
const files = tenantFiles({ backends, tools: [] });
const manifests = (await readdir(folder, { recursive: true })).filter((path) => path.endsWith('.yaml'));
for (const path of manifests) files[`acme/tools/${path}`] = await readFile(join(folder, path));
await rm(folder, { recursive: true });

const reach = await startInstallation(files, { devArgs: ['--mock'] });
try {
  for (const format of FORMATS) {
    const { body } = await reach.http('GET', `/v1/tools?format=${format}&compact=false`);
    const definitions = readDefinitions(format, body.tools).filter(({ name }) => !name.startsWith('reach_'));
    const broken = definitions.filter(({ faults }) => faults.length);
    const strict = definitions.filter((definition) => definition.strict).length;
    console.log(
      `${format}: ${definitions.length} of ${manifests.length} tools, ${strict} strict, ${broken.length} break a rule`,
    );
    for (const { name, faults } of broken) console.log(`  ${name}: ${[...new Set(faults)].join('; ')}`);
    if (broken.length || definitions.length < manifests.length) process.exitCode = 1;
  }
} finally {
  await reach.stop();
}
