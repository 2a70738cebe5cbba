import 'reflect-metadata';
import { DAY_MS } from '@reach/contracts';
import { newSession } from '../../apps/memory/src/sessions/session.rules.ts';
import { memorySchema } from '../../apps/memory/src/storage/memory.schema.ts';
import { MemoryStore } from '../../apps/memory/src/storage/memory.store.ts';
import { MemoryRetention } from '../../apps/memory/src/storage/retention.ts';
import { UpkeepStore } from '../../apps/memory/src/storage/upkeep.store.ts';
import { openTestDatabase } from '../support/database.ts';
import { times } from '../support/waiting.ts';

let database, close;
beforeAll(async () => void ({ database, close } = await openTestDatabase([memorySchema])));
afterAll(() => close());

const facts = (...ids: string[]) => ids.map((id) => ({ id, kind: 'fact', agent: 'a', text: id, time: 0 }));
const idsIn = async (table: string) =>
  (await database.query(`SELECT id FROM memory.${table} ORDER BY id`)).map(({ id }) => id);

it('deletes what has expired from every table, and nothing else', async () => {
  const store = new MemoryStore(database);
  await store.change('ann', async (owner) => {
    await owner.insert(facts('recalled', 'stale'), -1);
    await owner.insert(facts('fresh'), 1);
    await owner.saveSession('over', newSession('a', 'over', 0), -1000);
    await owner.saveSession('archived', newSession('a', 'archived', 0), DAY_MS);
    await owner.firstSeen([{ id: 'long ago' }]);
  });
  await store.markUsed(['recalled'], 1);
  await store.change('left', async () => {});
  await database.query("UPDATE memory.owners SET changed_at = now() - interval '30 days'");
  await database.query("UPDATE memory.seen SET seen_at = now() - interval '30 days'");
  await store.change('emptied', async (owner) => {
    await owner.insert(facts(...times(1200, (n) => `old ${n}`)), -1);
    await owner.firstSeen([{ id: 'may come again' }]);
  });
  const { removal } = await store.changesSince('ann', 0);

  let sweep;
  const lifecycle = { every: (_name, _pauseMs, work) => (sweep = work) };
  new MemoryRetention(store, new UpkeepStore(database), lifecycle).onApplicationBootstrap();
  for (let rounds = 1; await sweep(); rounds++) expect(rounds).toBeLessThan(5);

  expect(await idsIn('memories')).toEqual(['fresh', 'recalled']);
  expect(await idsIn('sessions')).toEqual(['archived']);
  expect(await idsIn('seen')).toEqual(['may come again']);
  expect(await database.query('SELECT id, count, bytes FROM memory.owners ORDER BY id')).toEqual([
    { id: 'ann', count: 2, bytes: 'freshrecalled'.length },
    { id: 'emptied', count: 0, bytes: 0 },
  ]);
  // This is how each process learns that its index holds too much.
  expect((await store.changesSince('ann', 0)).removal).not.toBe(removal);
});
