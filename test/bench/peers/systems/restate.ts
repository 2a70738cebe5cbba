// One handler with one durable step, called through the ingress with an idempotency key.
import { createEndpointHandler, service } from '@restatedev/restate-sdk';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http2';
import { join } from 'node:path';
import { HOST } from '../../../../deploy/local/recipes.js';
import { jsonPoster } from '../http.ts';
import { governed, idOf, jobOf } from '../job.ts';
import { PORTS, redis, served, urlOf } from '../servers.ts';

const PROGRAM = `../node_modules/@restatedev/restate-server-linux-${process.arch}/bin/restate-server`;

// The default of 24 partitions is sized for a cluster. Results are kept for their keys; the history of steps is not.
const settingsFor = (folder: string) => `
base-dir = "${folder}/data"
default-num-partitions = 1
default-journal-retention = "0s"
disable-telemetry = true
disable-prometheus = true
log-filter = "warn"
listen-mode = "tcp"
bind-ip = "${HOST}"
bind-port = ${PORTS.restateNode}
advertised-host = "${HOST}"
admin = { bind-address = "${HOST}:${PORTS.restateAdmin}", disable-web-ui = true }
ingress = { bind-address = "${HOST}:${PORTS.restate}" }
`;

function restate(folder: string) {
  const file = join(folder, 'restate.toml');
  writeFileSync(file, settingsFor(folder));
  return {
    command: [join(import.meta.dirname, PROGRAM), '--no-logo', '--config-file', file],
    isReady: async () => (await fetch(`${urlOf('restateAdmin')}/deployments`)).ok,
  };
}

export async function serve(stubUrl: string) {
  const execute = governed(stubUrl);
  const handlers = { call: (context, job) => context.run('execute', () => execute(job)) };
  const server = createServer(createEndpointHandler({ services: [service({ name: 'tools', handlers })] }));
  await once(server.listen(PORTS.worker, HOST), 'listening');
  await jsonPoster(urlOf('restateAdmin'))('/deployments', { uri: urlOf('worker') });
}

export async function start({ servers, stubUrl }) {
  const parts = {
    restate: await servers.start(restate),
    redis: await servers.start(redis('everysec')),
    worker: await servers.start(served(import.meta.url, stubUrl)),
  };
  const post = jsonPoster(urlOf('restate'));
  function call(data, n) {
    const job = jobOf(data, n);
    return post('/tools/call', job, { 'idempotency-key': idOf(job) });
  }
  return { parts, call };
}
