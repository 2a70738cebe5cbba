// The tenants' backend and webhook. It has a thread of its own, so that a busy harness makes no call time out.
import { setTimeout as delay } from 'node:timers/promises';
import { parentPort, workerData } from 'node:worker_threads';
import { answer, startBackend } from '../../support/backend.ts';
import { startProxy } from '../../support/proxy.ts';
import { now } from './record.ts';
import { STALL_MS } from './workspace.ts';

const ROUTES = ['read', 'write', 'locked', 'idempotent', 'guarded', 'expiring', 'hook'];
const LOCKED_WORK_MS = 25;
const WORK_AFTER_DROP_MS = 200;

/** How the backend misbehaves when a write asks for it. Each gives a status, and all but `refuse` take effect. */
const SCRIPTS = {
  refuse: () => 422,
  error: () => 500,
  drop: (response) => response.destroy() && delay(WORK_AFTER_DROP_MS, 200),
  stall: () => delay(STALL_MS, 200),
};

const backend = await startBackend();
const link = workerData.proxied ? await startProxy(backend.port) : undefined;
const keysSeen = new Set();

/** Reports each arrival when it is done with it. It acts once per key only for `idempotent`. */
async function serve(route, { url, headers, body }, response) {
  const at = now();
  backend.hits(route).length = 0;
  const { pathname, searchParams } = new URL(url, backend.url);
  const [, , tenant, edition] = pathname.split('/');
  const { ref = body?.title, account, script } = body ?? Object.fromEntries(searchParams);
  const key = headers['idempotency-key'] ?? headers['webhook-id'];
  const credential = headers.authorization?.replace('Bearer key-of-', '');
  const isRepeat =
    route === 'idempotent' && script !== 'refuse' && keysSeen.size === keysSeen.add(`${tenant} ${key}`).size;
  const acted = route !== 'read' && script !== 'refuse' && !isRepeat;

  const status = (!isRepeat && (await SCRIPTS[script]?.(response))) || 200;
  if (route === 'locked') await delay(LOCKED_WORK_MS);
  parentPort.postMessage({
    route,
    tenant,
    credential,
    edition: Number(edition),
    ref,
    account,
    key,
    script,
    acted,
    at,
    endedAt: now(),
  });
  answer(response, status, { tenant, ref });
}

for (const route of ROUTES) backend.on(route, (hit, response) => serve(route, hit, response));
parentPort.on('message', (action) => link[action]());
parentPort.postMessage(`http://127.0.0.1:${(link ?? backend).port}`);
