// How long a P0 takes from the call to the webhook, beside a backlog, and how fast a backlog drains.
import pg from 'pg';
import { startBackend } from '../support/backend.ts';
import { startInstallation } from '../support/installation.ts';
import { notifier, notifyingTenant } from '../support/notifications.ts';
import { until } from '../support/waiting.ts';
import { writeFiles } from '../support/workspace.ts';
import { round } from './load.ts';

const HELD = 100_000;
const GROUP_SIZE = 1000;
const SAMPLES = 200;

const clockTime = (inHours: number) => new Date(Date.now() + inHours * 3_600_000).toISOString().slice(11, 16);

export async function run() {
  const backend = await startBackend();
  const arrivals = new Map();
  let drained = 0;
  backend.on('hook', ({ body }) => {
    if (body.priority === 'p0') arrivals.get(body.title)?.(performance.now());
    else drained++;
    backend.hits('hook').length = 0;
    return {};
  });
  const sleepers = Array.from({ length: GROUP_SIZE }, (_, n) => `sleeper-${n}`);
  const files = (quietHours) =>
    notifyingTenant(backend.url, {
      channels: { hook: { type: 'webhook', url: `${backend.url}/hook` } },
      people: Object.fromEntries(['ann', ...sleepers].map((name) => [name, { channels: ['hook'] }])),
      groups: { everyone: { members: sleepers } },
      settings: { quiet_hours: quietHours, p0_needs: 'sent' },
    });
  const reach = await startInstallation(files({ from: clockTime(-1), to: clockTime(6) }), {
    cluster: true,
    layout: ['all'],
    processOptions: { keepLogs: false },
  });
  const notify = notifier(reach);
  const database = new pg.Client(reach.databaseUrl);

  async function timeP0(beside: string) {
    const spans = [];
    for (let n = 0; n < SAMPLES; n++) {
      const [title, from] = [crypto.randomUUID(), performance.now()];
      const arrival = new Promise<number>((resolve) => arrivals.set(title, resolve));
      await notify.send('ann', title, { priority: 'p0' });
      spans.push((await arrival) - from);
    }
    spans.sort((a, b) => a - b);
    return {
      measure: `ms from call to webhook for a P0, ${beside}: median, p99`,
      value: [0.5, 0.99].map((share) => round(spans[SAMPLES * share - 1])).join(', '),
    };
  }

  try {
    await database.connect();
    await timeP0('warming up');
    const rows = [await timeP0('nothing held')];
    let from = performance.now();
    const perSecond = (count) => Math.round((1000 * count) / (performance.now() - from));
    for (let n = 0; n < HELD / GROUP_SIZE; n++) await notify.send('everyone', `Held ${n}`);
    rows.push({ measure: 'messages taken and held a second', value: perSecond(HELD) });
    if (drained) throw new Error(`${drained} messages were sent in quiet hours.`);
    rows.push(await timeP0(`${HELD} held`));

    // The morning can't be waited for, so quiet hours are lifted and each hold is cut short.
    await writeFiles(reach.workspace, files(false));
    const applied = await reach.cli('apply', reach.workspace);
    if (applied.code) throw new Error(applied.stderr);
    await database.query(`UPDATE delivery.messages SET due_at = now(),
      progress = regexp_replace(progress, '"heldUntil":\\d+', '"heldUntil":1') WHERE NOT urgent`);
    from = performance.now();
    await until('the backlog to move', () => drained);
    rows.push(await timeP0(`${HELD} due at once`));
    await until('a part of the backlog', () => drained >= HELD / 10, 600_000);
    rows.push({ measure: 'messages of that backlog sent a second', value: perSecond(drained) });
    return rows;
  } finally {
    await database.end();
    await Promise.all([reach.stop(), backend.close()]);
  }
}
