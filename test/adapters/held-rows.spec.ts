import { HeldRows } from '@reach/database';
import { openTestDatabase } from '../support/database.ts';
import { until } from '../support/waiting.ts';

let database, close;
beforeAll(async () => ({ database, close } = await openTestDatabase([])));
afterAll(() => close());

it('keeps a row from coming due until its last holder lets go', async () => {
  await database.query(`CREATE TABLE chores (id text PRIMARY KEY, due_at timestamptz)`);
  await database.query(`INSERT INTO chores VALUES ('held', now()), ('freed', now()), ('done', NULL)`);
  const rows = new HeldRows(database, 'chores');
  const [first, second, freed, done] = ['held', 'held', 'freed', 'done'].map((id) => rows.hold(id));
  for (const release of [first, first, freed]) release();

  const later = () => database.query('SELECT id FROM chores WHERE due_at > now()');
  await until('a renewal', async () => (await later()).length);
  expect(await later()).toEqual([{ id: 'held' }]);
  for (const release of [second, done]) release();
  expect(rows.has('held')).toBe(false);
});
