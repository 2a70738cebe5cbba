import { once } from 'node:events';
import { readdir, readFile, rm } from 'node:fs/promises';
import { createServer, request } from 'node:http';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { answer, startBackend } from '../support/backend.ts';
import { startInstallation } from '../support/installation.ts';
import { cli, exec } from '../support/processes.ts';
import { installPackages } from '../support/toolchains.ts';
import { httpBackend, readTool, scratchFolder, tenantFiles } from '../support/workspace.ts';

const image = { type: 'image', mimeType: 'image/png', data: 'iVBORw0KGgo=' };
const resource = { type: 'resource', resource: { uri: 'test://resource', mimeType: 'text/plain', text: 'Text' } };

/** The tools that the suite calls by name, as ordinary tools of an HTTP backend. */
const FIXTURES = {
  test_simple_text: () => ({ text: 'Simple' }),
  test_image_content: () => ({ content: [image] }),
  test_audio_content: () => ({ content: [{ type: 'audio', mimeType: 'audio/wav', data: 'UklGRg==' }] }),
  test_embedded_resource: () => ({ content: [resource] }),
  test_multiple_content_types: () => ({ content: [{ type: 'text', text: 'Mixed' }, image, resource] }),
  test_error_handling: (_, response) => answer(response, 400),
  test_logging_tool: () => ({}),
  test_streaming_elicitation: () => ({}),
  test_tool_with_progress: () => delay(2000, { done: true }),
};

/** Scenarios, and checks within scenarios, that are not for this server. docs/mcp.md gives the reasons. */
const EXCUSED_SCENARIOS =
  /^(resources-|prompts-|completion-|logging-|elicitation-|input-required-|tasks-|json-schema-|http-custom-header-|tools-call-(with-logging|sampling|elicitation))/;
const EXCUSED_CHECKS = /^sep-2549-(prompts|resources)-|^sep-2575-(server-rejects-undeclared|missing)-capability/;

const TOOL_CALLS = ['simple-text', 'image', 'audio', 'embedded-resource', 'mixed-content', 'error', 'with-progress'];
const IN_BOTH = ['tools-list', 'dns-rebinding-protection', ...TOOL_CALLS.map((name) => `tools-call-${name}`)];
const MUST_RUN = {
  '2025-11-25': [...IN_BOTH, 'server-initialize', 'ping'],
  '2026-07-28': [...IN_BOTH, 'server-stateless', 'server-sse-multiple-streams', 'caching', 'http-header-validation'],
};

let backend, reach, folder, front;
beforeAll(async () => {
  [backend, folder] = await Promise.all([startBackend(), scratchFolder()]);
  for (const [name, route] of Object.entries(FIXTURES)) backend.on(name, route);
  await installPackages(folder, ['@modelcontextprotocol/conformance@0.2.0-alpha.12', '@asyncapi/parser@3.6.6']);
  const tools = Object.keys(FIXTURES).map((name) => readTool(name));
  reach = await startInstallation(tenantFiles({ backends: { main: httpBackend(backend.url) }, tools }), {
    cluster: false,
  });

  // The suite can't send a token, so this adds one and changes nothing else.
  const authorization = `Bearer ${await reach.token()}`;
  front = createServer((incoming, outgoing) => {
    const options = { method: incoming.method, headers: { ...incoming.headers, authorization } };
    const upstream = request(`${reach.url}/mcp`, options, (response) =>
      response.pipe(outgoing.writeHead(response.statusCode, response.headers)),
    );
    incoming.pipe(upstream.on('error', () => outgoing.destroy()));
    outgoing.on('close', () => upstream.destroy());
  });
  await once(front.listen(0, '127.0.0.1'), 'listening');
}, 600_000);
afterAll(async () => {
  front?.close().closeAllConnections();
  await Promise.all([reach?.stop(), backend.close(), rm(folder, { recursive: true })]);
});

it.each(Object.keys(MUST_RUN))(
  'passes the official scenarios of %s for what it declares',
  async (revision) => {
    const results = join(folder, revision);
    const url = `http://127.0.0.1:${front.address().port}/mcp`;
    const suite = join(folder, 'node_modules/@modelcontextprotocol/conformance/dist/index.js');
    await exec(process.execPath, [suite, 'server', '--url', url, '--requirements', revision, '-o', results]);
    const checks = [];
    for (const run of await readdir(results)) {
      const scenario = /^server-(.*)-\d{4}-\d\d-\d\dT/.exec(run)[1];
      const own = JSON.parse(await readFile(join(results, run, 'checks.json'), 'utf8'));
      if (!EXCUSED_SCENARIOS.test(scenario)) checks.push(...own.map((check) => ({ scenario, ...check })));
    }
    expect(checks.filter(({ status, id }) => status === 'FAILURE' && !EXCUSED_CHECKS.test(id))).toEqual([]);
    const passed = checks.filter(({ status }) => status === 'SUCCESS').map(({ scenario }) => scenario);
    expect(MUST_RUN[revision].filter((scenario) => !passed.includes(scenario))).toEqual([]);
  },
  300_000,
);

it("writes an AsyncAPI document that AsyncAPI's own parser takes without a warning", async () => {
  const script = `new (require('@asyncapi/parser').Parser)().validate(fs.readFileSync(0, 'utf8'))
    .then((all) => console.log(JSON.stringify(all.filter(({ severity }) => severity < 2))))`;
  const input = (await cli(['api', 'asyncapi'])).stdout;
  expect((await exec(process.execPath, ['-e', script], { cwd: folder, input })).stdout).toBe('[]\n');
});
