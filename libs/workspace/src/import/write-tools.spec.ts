import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { parse } from 'yaml';
import { readTool, scratchFolder } from '../../../../test/support/workspace.ts';
import { writeTools } from './write-tools.ts';

const http = (method, path = '/') => ({ http: { method, path } });
const mcp = (kind) => ({ http: undefined, mcp: { tool: 't', fingerprint: `${kind}:x` } });
const WRITE = { category: 'write', risk_level: 'high' };

it.each([
  ['a GET that became a POST is a high-risk write', http('GET'), http('POST'), { ...WRITE, version: '2.0.0' }],
  ['an MCP tool that lost its mark is one too', mcp('read'), mcp('write'), { ...WRITE, version: '2.0.0' }],
  ['a POST that was reviewed as a read stays one', http('POST'), http('POST', '/v2'), { category: 'read' }],
])('after an update, %s', async (_, before, after, expected) => {
  const folder = await scratchFolder();
  const draft = (more) => JSON.parse(JSON.stringify(readTool('t', more)));
  await writeTools(folder, [draft(before)]);
  await writeTools(folder, [draft({ ...after, ...WRITE })], { update: true });
  const manifest = parse(await readFile(join(folder, 't.yaml'), 'utf8'));
  await rm(folder, { recursive: true });
  expect(manifest).toMatchObject({ ...draft(after), ...expected });
});
