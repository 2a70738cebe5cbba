import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { startBackend } from '../support/backend.ts';
import { startInstallation } from '../support/installation.ts';
import { notifier, notifyingTenant } from '../support/notifications.ts';
import { ROOT } from '../support/processes.ts';
import { times, until } from '../support/waiting.ts';
import { scratchFolder, writeTool } from '../support/workspace.ts';

const FOR_GOOD = { exp: 2 ** 32 };

let backend, folder, reach, notify;
beforeAll(async () => {
  [backend, folder] = await Promise.all([startBackend(), scratchFolder()]);
  await writeFile(join(folder, 'clock'), '2035-02-01T04:00:00Z');
  const hook = (name) => ({ type: 'webhook', url: `${backend.url}/${name}` });
  const inNewYork = { timezone: 'America/New_York', channels: ['hook'] };
  const channels = {
    channels: { hook: hook('hook'), pager: hook('pager') },
    people: {
      nora: inNewYork,
      wei: { timezone: 'Asia/Shanghai', channels: ['hook'] },
      first: { ...inNewYork, channels: ['hook', 'pager'], escalate_to: 'second', roles: ['supervisor'] },
      peer: { roles: ['supervisor'], escalate_to: 'second' },
      second: inNewYork,
    },
    approvals: [{ tools: ['refund'], to: 'first' }],
    settings: { quiet_hours: { from: '22:00', to: '08:00' }, escalate_p0_ms: 600_000 },
  };
  reach = await startInstallation(
    notifyingTenant(backend.url, channels, {
      tools: ['refund', 'payout'].map((name) => writeTool(name, { risk_level: 'high' })),
    }),
    {
      env: { CLOCK_FILE: join(folder, 'clock') },
      processOptions: { nodeArgs: ['--import', `${ROOT}test/support/clock.js`] },
    },
  );
  notify = notifier(reach, FOR_GOOD);
});
afterAll(() => Promise.all([reach?.stop(), backend.close(), rm(folder, { recursive: true })]));

async function moveClockTo(time) {
  const [dev] = reach.processes;
  await writeFile(join(folder, 'clock'), time);
  dev.signal('SIGUSR2');
  await until('the clock to move', () => dev.printed.includes(`clock ${time}`));
}

const messagesTo = (receiver) => backend.hits('hook').flatMap(({ body }) => (body.receiver === receiver ? body : []));
const tried = async (id) => (await notify.find(id)).deliveries.map(({ person, channel }) => `${person} ${channel}`);
const sends = (id, count) =>
  until(
    `${count} sends`,
    async () => (await notify.find(id)).deliveries.filter(({ receipts }) => receipts.sent).length >= count,
  );

it("holds P1 and P2 until the receiver's morning, across a change of clocks and a crash, marks a P0, and forgets what is old", async () => {
  const old = await notify.send('wei', 'Old news', { channel: 'inbox' });
  await notify.reaches(old, 'delivered');
  // The evening before New York's clocks go forward: 23:00 there, and noon in Shanghai.
  await moveClockTo('2035-03-11T04:00:00Z');
  const held = await notify.send('nora', 'Report');
  const chatter = await Promise.all(
    times(9, (n) => notify.send('nora', `Chatter ${n}`, { priority: 'p2', body: `Detail ${n}` })),
  );
  await notify.reaches(await notify.send('wei', 'Report'), 'sent');
  const urgent = await notify.send('nora', 'Fire', { priority: 'p0' });
  await notify.reaches(urgent, 'sent');
  expect(messagesTo('nora')).toMatchObject([{ title: 'Fire', broke_quiet_hours: true }]);
  expect(messagesTo('wei')).toMatchObject([{ broke_quiet_hours: false }]);
  // Eight hours later, though the clock on the wall moves by nine.
  expect(await notify.find(held)).toMatchObject({ status: 'queued', held_until: '2035-03-11T12:00:00.000Z' });

  // Retention is enforced at each start.
  await reach.restart('delivery');
  await until('the old message to go', async () => (await notify.find(old)).status === 404);
  await moveClockTo('2035-03-11T12:00:00Z');
  await notify.reaches(held, 'sent');
  await until('each P2 to be sent or to gather', async () =>
    (await Promise.all(chatter.map(notify.find))).every(
      (one) => one.status === 'sent' || one.held_until > '2035-03-11T12:01',
    ),
  );
  await moveClockTo('2035-03-11T12:05:00Z');
  await Promise.all(chatter.map((id) => notify.reaches(id, 'sent')));

  const [digest, ...alone] = messagesTo('nora')
    .filter(({ priority }) => priority === 'p2')
    .reverse();
  expect([digest.title, alone.length]).toEqual(['4 more notifications', 5]);
  expect([...digest.items, ...alone].map(({ id }) => id).sort()).toEqual(chatter.toSorted());
  const [item] = digest.items;
  expect(await (await fetch(item.link)).text()).toContain(item.title.replace('Chatter', 'Detail'));
  expect(await (await fetch(digest.link)).text()).toContain(item.link);

  await reach.http('DELETE', `/v1/notifications/${item.id}`, { as: FOR_GOOD });
  expect(await (await fetch(digest.link)).text()).not.toContain(item.title);
  expect((await notify.inbox('nora')).notifications.find(({ items }) => items).items).toHaveLength(3);
});

it("sends an hour's sixth P2 in a digest when the hour is over, and a duplicate again after its window", async () => {
  await moveClockTo('2035-03-12T02:00:00Z');
  const before = messagesTo('wei').length;
  const first = await notify.send('wei', 'Same');
  expect((await notify.attempt({ receiver: 'wei', title: 'Same', body: 'Body' })).output).toEqual({
    id: first,
    duplicate: true,
  });
  await notify.reaches(first, 'sent');
  for (const n of [1, 2, 3, 4, 5])
    await notify.reaches(await notify.send('wei', `Item ${n}`, { priority: 'p2' }), 'sent');
  const sixth = await notify.send('wei', 'Item 6', { priority: 'p2' });
  expect(await until('the wait', async () => (await notify.find(sixth)).held_until)).toMatch(/^2035-03-12T03:0/);

  await moveClockTo('2035-03-12T03:10:00Z');
  await notify.reaches(sixth, 'sent');
  await notify.reaches(await notify.send('wei', 'Same'), 'sent');
  expect(messagesTo('wei').slice(before + 6)).toMatchObject([{ items: [{ id: sixth }] }, { title: 'Same' }]);
});

it('escalates a P0 to the next channel and then the next person, unless it is read', async () => {
  await moveClockTo('2035-03-13T00:00:00Z');
  const [ignored, read] = await Promise.all(
    ['Ignored', 'Read'].map((title) => notify.send('first', title, { priority: 'p0' })),
  );
  await Promise.all([sends(ignored, 1), sends(read, 1)]);
  await notify.receipt(read, 'first');
  await moveClockTo('2035-03-13T00:15:00Z');
  await sends(ignored, 2);
  expect(await tried(ignored)).toEqual(['first hook', 'first pager']);
  await moveClockTo('2035-03-13T00:30:00Z');
  await sends(ignored, 3);
  expect([await tried(ignored), await tried(read)]).toEqual([
    ['first hook', 'first pager', 'second hook'],
    ['first hook'],
  ]);
});

it('escalates an approval that is read but not answered, at night too, and revokes it when it expires', async () => {
  await moveClockTo('2035-03-14T06:00:00Z');
  const { body: waiting } = await reach.post({ tool: 'refund', arguments: { amount: 5 } }, FOR_GOOD);
  const [{ id }] = await notify.causedBy(waiting.request_id);
  await sends(id, 1);
  expect((await notify.receipt(id, 'first', 'acted')).body.status).toBe('read');
  await moveClockTo('2035-03-14T06:15:00Z');
  await sends(id, 2);
  await moveClockTo('2035-03-14T06:30:00Z');
  await sends(id, 3);
  expect(messagesTo('second').at(-1).approval).toMatchObject({ id: waiting.approval_id, arguments: { amount: 5 } });
  await moveClockTo('2035-03-14T07:30:00Z');
  expect((await notify.reaches(id, 'revoked')).note).toBe('This has expired.');
});

it('asks all who may approve when no route is set, and escalates to the next person once', async () => {
  await moveClockTo('2035-03-15T06:00:00Z');
  const { body: waiting } = await reach.post({ tool: 'payout' }, FOR_GOOD);
  const asked = await notify.causedBy(waiting.request_id, 2);
  const [first, peer] = ['first', 'peer'].map((name) => asked.find(({ receiver }) => receiver === name).id);
  await Promise.all([sends(first, 1), sends(peer, 1)]);
  await moveClockTo('2035-03-15T06:15:00Z');
  await sends(first, 2);
  await moveClockTo('2035-03-15T06:30:00Z');
  await sends(first, 3);
  expect([await tried(first), await tried(peer)]).toEqual([
    ['first hook', 'first pager', 'second hook'],
    ['peer inbox'],
  ]);
});

it("exports and erases a person's messages, and keeps the others'", async () => {
  const user = (method) => reach.http(method, '/v1/users/nora', { as: { ...FOR_GOOD, operator: true } });
  expect((await user('GET')).text).toContain('Detail 8');
  await user('DELETE');
  expect((await user('GET')).text).not.toContain('Detail 8');
  expect((await notify.inbox('nora')).notifications).toEqual([]);
  expect((await notify.inbox('wei')).notifications).not.toEqual([]);
});
