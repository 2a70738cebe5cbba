import { mkdir, mkdtemp, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { stringify } from 'yaml';

export const scratchFolder = () => mkdtemp(join(tmpdir(), 'reach-test-'));

/** Writes files by their paths. A value that isn't text or bytes is written as YAML. */
export async function writeFiles(folder: string, files: Record<string, unknown>) {
  for (const [path, content] of Object.entries(files)) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    const isRaw = typeof content === 'string' || Buffer.isBuffer(content);
    await writeFile(join(folder, path), isRaw ? content : stringify(content, { aliasDuplicateObjects: false }));
  }
}

const manifest = (name: string, more: object) => ({
  name,
  version: '1.0.0',
  description: `Use to ${name}.`,
  auth_scopes: ['use'],
  input_schema: { type: 'object' },
  backend: 'main',
  ...more,
});

/** A tool at the path `/<name>` that takes any arguments. */
export const readTool = (name: string, more = {}) =>
  manifest(name, { category: 'read', http: { method: 'GET', path: `/${name}` }, ...more });

export const writeTool = (name: string, more = {}) =>
  manifest(name, { category: 'write', risk_level: 'low', http: { method: 'POST', path: `/${name}` }, ...more });

export const takes = (properties: object, required = Object.keys(properties)) => ({
  input_schema: { type: 'object', properties, required },
});

/** Its breaker stays closed unless a test says otherwise, so that tests don't open it for each other. */
export const httpBackend = (url: string | string[], more = {}) => ({
  type: 'http',
  url,
  breaker: { min_calls: 1e6, timeouts: 1e6 },
  ...more,
});

/** A tenant's files. Its agents `helpdesk` and `other` hold the scope `use`, with limits that are out of the way. */
export function tenantFiles({ tenant = 'acme', tools, backends, roles = {}, agents = {}, ...settings }) {
  const roomy = { roles: ['user'], limits: { calls_per_minute: 1e9, writes_before_approval: 1e9, stop_loss: false } };
  return {
    [`${tenant}/tenant.yaml`]: {
      roles: { user: { scopes: ['use'] }, ...roles },
      agents: { helpdesk: roomy, other: roomy, ...agents },
      ...settings,
    },
    [`${tenant}/backends.yaml`]: backends,
    [`${tenant}/tools/all.yaml`]: tools,
  };
}
