import { Catalog, catalogSchema, CatalogStore, followCatalog, Switches, switchesSchema } from '@reach/catalog';
import { openTestDatabase } from '../support/database.ts';

let database, close;
beforeAll(async () => ({ database, close } = await openTestDatabase([catalogSchema, switchesSchema])));
afterAll(() => close?.());

/** A process's copies. `poll` makes one round, and resolves with how many statements it took. */
async function replica() {
  let round;
  let statements = 0;
  const counted = Object.assign(Object.create(database), {
    query: (...query) => (statements++, database.query(...query)),
  });
  const [catalog, switches] = [new Catalog(new CatalogStore(counted)), new Switches(counted)];
  await followCatalog(counted, { every: (_name, _pauseMs, work) => (round = work) }, catalog, switches);
  const tool = { name: 'pay', manifest: { backend: 'main' }, revision: { tenant: 'acme' } };
  return {
    catalog,
    switches,
    isPayOff: () => switches.objectionTo(tool, 'helpdesk') !== undefined,
    poll: async () => {
      statements = 0;
      await round();
      return statements;
    },
  };
}

it('reads the tenants again only when one has come, changed or gone', async () => {
  const { catalog, poll } = await replica();
  const state = async () => [await poll(), catalog.tenants, catalog.version];
  expect(await state()).toEqual([1, [], 0]);
  await database.query("INSERT INTO catalog.revisions VALUES ('a', '1', ''), ('a', '2', ''), ('b', '1', '')");
  await database.query("INSERT INTO catalog.heads VALUES ('a', '1'), ('b', '1')");
  expect(await state()).toEqual([2, ['a', 'b'], 1]);
  expect(await state()).toEqual([1, ['a', 'b'], 1]);
  await database.query("UPDATE catalog.heads SET revision = '2' WHERE tenant = 'a'");
  expect(await state()).toEqual([2, ['a', 'b'], 2]);
  await database.query('DELETE FROM catalog.heads');
  expect(await state()).toEqual([2, [], 3]);
});

it('follows a switch, also when another replica undoes it between two rounds', async () => {
  const [one, other] = [await replica(), await replica()];
  const pay = { tenant: 'acme', kind: 'tool', name: 'pay', by: 'ann', reason: null, since: new Date() };
  await one.switches.disable(pay);
  expect([await other.poll(), await other.poll(), other.isPayOff()]).toEqual([2, 1, true]);
  await other.switches.enable('acme', pay);
  await one.poll();
  expect(one.isPayOff()).toBe(false);
});
