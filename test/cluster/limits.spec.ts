// Input past a stated limit, put to a process whose memory is capped.
import kafkajs from 'kafkajs';
import { readFile } from 'node:fs/promises';
import { request } from 'node:http';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { gzipSync } from 'node:zlib';
import { startBackend } from '../support/backend.ts';
import { startInstallation } from '../support/installation.ts';
import { BROKERS, callEvent } from '../support/kafka.ts';
import { exec } from '../support/processes.ts';
import { times, until } from '../support/waiting.ts';
import { httpBackend, readTool, tenantFiles } from '../support/workspace.ts';

const MIB = 2 ** 20;
const HEAP_CAP_MIB = 192;
/** Buffers lie outside the heap, so the process's peak is held to a cap too. */
const PEAK_CAP_MIB = 600;
const FLOOD_MIB = 1024;

let backend, reach, authorization;
beforeAll(async () => {
  backend = await startBackend();
  const tools = ['look', 'flood', 'packed'].map((name) => readTool(name, { execution: { timeout_ms: 30_000 } }));
  reach = await startInstallation(tenantFiles({ backends: { main: httpBackend(backend.url) }, tools }), {
    layout: ['all'],
    processOptions: { nodeArgs: [`--max-old-space-size=${HEAP_CAP_MIB}`] },
  });
  authorization = `Bearer ${await reach.token()}`;
});
afterEach(async () => {
  expect((await reach.call('look')).status).toBe('succeeded');
  const status = await readFile(`/proc/${reach.processes[0].pid}/status`, 'utf8');
  expect(/VmHWM:\s+(\d+)/.exec(status)[1] / 1024).toBeLessThan(PEAK_CAP_MIB);
});
afterAll(() => Promise.all([reach?.stop(), backend.close()]));

const flood = () => Readable.from(Array(FLOOD_MIB).fill(Buffer.alloc(MIB, ' ')));
const manyHeaders = (count) => Object.fromEntries(times(count, (n) => [n.toString(36).padStart(4, 'h'), '']));

const produce = (messages, codec = 'ZSTD') =>
  reach.kafka.send(
    reach.topic('requests'),
    messages.map((message) => ({ ...message, partition: 0 })),
    kafkajs.CompressionTypes[codec],
  );

async function expectTooLarge(count: number, send: () => Promise<unknown>) {
  const letters = await reach.kafka.read(reach.topic('dead-letters'));
  const before = letters.length;
  await send();
  await until('the dead letters', () => letters.length >= before + count);
  expect(letters.slice(before).map(({ data }) => data.reason)).toEqual(times(count, () => 'too_large'));
}

describe('a Kafka batch', () => {
  it.each(['GZIP', 'ZSTD', 'LZ4'])('that %s unpacks to 200 MB is a dead letter', async (codec) => {
    await expectTooLarge(1, () => produce([{ value: Buffer.alloc(200_000_000) }], codec));
  });

  it('that is one of many, each of which unpacks to just under the limit, is read by itself', async () => {
    const sendAll = async () => {
      for (let n = 0; n < 50; n++) await produce([{ value: Buffer.alloc(15 * MIB) }]);
    };
    await expectTooLarge(50, () => reach.restart('router', 'SIGTERM', sendAll));
  });

  it('of too many records is one dead letter', async () => {
    const inOneBatch = [
      'batch.num.messages=50001',
      'batch.size=2000000',
      'message.max.bytes=2000000',
      'linger.ms=30000',
    ];
    const args = ['-P', '-b', BROKERS, '-t', reach.topic('requests'), '-p', '0', '-z', 'zstd'];
    const input = 'x\n'.repeat(50_001);
    await expectTooLarge(1, () =>
      exec('kcat', [...args, ...inOneBatch.flatMap((setting) => ['-X', setting])], { input }),
    );
  });

  it('whose one record has 100,000 headers is served', async () => {
    const value = JSON.stringify(callEvent('many-headers', { tool: 'look' }));
    await produce([{ value, headers: { ...manyHeaders(100_000), authorization } }]);
    expect((await reach.result('many-headers')).status).toBe('succeeded');
  });
});

it.each(['/v1/calls', '/v1/callbacks/x', '/mcp'])('stops reading an endless body at %s', async (path) => {
  const post = request(reach.url + path, { method: 'POST', headers: { authorization } });
  let status;
  post.on('response', (response) => (status = response.resume().statusCode));
  // The connection is closed under the sender, who may or may not have read the answer by then.
  await expect(pipeline(flood(), post)).rejects.toThrow(/EPIPE|ECONNRESET|premature|hang up/i);
  expect([413, undefined]).toContain(status);
});

it('refuses a request that is nested half a million deep', async () => {
  const { status, body } = await reach.post(`{"tool":"look","arguments":${'['.repeat(500_000)}${']'.repeat(500_000)}}`);
  expect([status, body.detail]).toEqual([400, expect.stringContaining('64')]);
});

it("stops reading a backend's endless answer", async () => {
  backend.on('flood', (_, response) => pipeline(flood(), response.writeHead(200)).catch(() => {}));
  expect((await reach.call('flood')).error).toMatchObject({
    type: 'invalid_output',
    message: expect.stringContaining('large'),
  });
});

it("refuses a backend's answer that unpacks to a gigabyte", async () => {
  const member = gzipSync(Buffer.alloc(MIB, ' '));
  const headers = { 'content-type': 'application/json', 'content-encoding': 'gzip' };
  backend.on(
    'packed',
    (_, response) => void response.writeHead(200, headers).end(Buffer.concat(times(FLOOD_MIB, () => member))),
  );
  expect((await reach.call('packed')).error.type).toBe('invalid_output');
});
