import { openDatabase } from '../node/cluster.ts';

export async function migrate(): Promise<void> {
  const url = process.env.REACH_DATABASE_URL;
  if (!url) throw new Error('REACH_DATABASE_URL: must be set to a postgres:// URL');
  await (await openDatabase(url)).close();
  console.log('The database is up to date.');
}
