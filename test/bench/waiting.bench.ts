// What a gateway spends on requests that wait, beside a busy replica, and how soon MCP answers a slow call.
import { setTimeout as delay } from 'node:timers/promises';
import { awaiting } from '../support/approvals.ts';
import { startBackend } from '../support/backend.ts';
import { deskFiles } from '../support/desk.ts';
import { startInstallation } from '../support/installation.ts';
import { times } from '../support/waiting.ts';
import { writeTool } from '../support/workspace.ts';
import { httpCaller } from './callers.ts';
import { round, soundLoad } from './load.ts';
import { cpuMs } from './usage.ts';

const WAITING = 100;
const SECONDS = 10;

export async function run() {
  const backend = await startBackend();
  backend.hold('slow');
  const reach = await startInstallation(deskFiles(backend.url, { tools: [writeTool('slow')] }), {
    cluster: true,
    layout: ['gateway', 'gateway', 'router permission executor memory delivery'],
  });
  const waiter = reach.processes[1];
  const open = [];
  const headers = {
    authorization: `Bearer ${await reach.token()}`,
    accept: 'application/json, text/event-stream',
    'content-type': 'application/json',
  };
  const post = (path, body) => fetch(waiter.url + path, { method: 'POST', headers, body: JSON.stringify(body) });

  async function cpuDuring(name, work) {
    const [cpu, from] = [cpuMs([waiter.pid]), performance.now()];
    const { calls = 0 } = await work();
    const value = round((1000 * (cpuMs([waiter.pid]) - cpu)) / (performance.now() - from));
    return { measure: `CPU ms a second with ${WAITING} streams open, beside ${calls} ${name}`, value };
  }

  async function slowCallMs(id) {
    const from = performance.now();
    const params = { name: 'slow', arguments: { id } };
    const text = await (await post('/mcp', { jsonrpc: '2.0', id, method: 'tools/call', params })).text();
    if (!text.includes('"running"')) throw new Error(text);
    return performance.now() - from;
  }

  try {
    for (const cents of times(WAITING, Number)) {
      await post('/v1/calls', { id: `w${cents}`, tool: 'refund.create', arguments: { cents } });
      await awaiting(reach, `w${cents}`);
      open.push(await fetch(`${waiter.url}/v1/requests/w${cents}/events`, { headers }));
    }
    const call = await httpCaller(reach);
    const busy = (data) => () => soundLoad(() => call(data), { inFlight: 32, seconds: SECONDS });
    await delay(SECONDS * 1000);
    return [
      await cpuDuring('calls', () => delay(SECONDS * 1000, {})),
      await cpuDuring('calls on the other gateway', busy({ tool: 'order.get', arguments: { id: 1 } })),
      await cpuDuring(
        'searches on the other gateway',
        busy({ tool: 'reach.search_tools', arguments: { query: 'order' } }),
      ),
      {
        measure: 'ms until the slowest of the first 20 MCP calls is answered as running',
        value: round(Math.max(...(await Promise.all(times(20, slowCallMs))))),
      },
    ];
  } finally {
    await Promise.all(open.map(({ body }) => body.cancel()));
    await Promise.all([reach.stop(), backend.close()]);
  }
}
