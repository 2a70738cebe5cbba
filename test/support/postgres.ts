import pg from 'pg';

export async function sql(url: string, text: string, values = []) {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return (await client.query(text, values)).rows;
  } finally {
    await client.end();
  }
}

/** An empty database on the real server. */
export async function createDatabase() {
  const server = process.env.REACH_DATABASE_URL;
  if (!server) throw new Error('This needs the real servers: use npm run test:cluster.');
  const name = `t${crypto.randomUUID().slice(0, 8)}`;
  await sql(server, `CREATE DATABASE ${name}`);
  return { name, url: server.replace(/[^/]*$/, name), drop: () => sql(server, `DROP DATABASE ${name} WITH (FORCE)`) };
}
