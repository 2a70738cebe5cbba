import pg from 'pg';
import { dropSilentConnections } from '../../libs/database/src/silence.ts';

const pool = new pg.Pool({ connectionString: process.env.REACH_DATABASE_URL, max: 1 });
dropSilentConnections(pool, 2000);
afterAll(() => pool.end());

it('fails a statement that gets no answer, and serves the next on a new connection', async () => {
  const backend = async () => (await pool.query('SELECT pg_backend_pid() AS pid')).rows[0].pid;
  const [first, second] = [await backend(), await backend()];
  await expect(pool.query('SELECT pg_sleep(20)')).rejects.toThrow('silent until its timeout');
  expect(second).toBe(first);
  expect(await backend()).not.toBe(first);
});
