// Stands in for a PostgreSQL replica, so that the example needs no server. shop.sql loads into a real one too.
import { PGlite } from '@electric-sql/pglite';
import { PGLiteSocketServer } from '@electric-sql/pglite-socket';
import { readFileSync } from 'node:fs';

const db = await PGlite.create();
await db.exec(readFileSync(new URL('shop.sql', import.meta.url), 'utf8'));
const server = new PGLiteSocketServer({
  db,
  host: '127.0.0.1',
  port: Number(process.argv[2] ?? 8713),
  maxConnections: 20,
});
await server.start();
console.log(`The replica is at ${server.getServerConn()}`);
