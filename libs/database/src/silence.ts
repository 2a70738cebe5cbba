import type { Socket } from 'node:net';
import type pg from 'pg';

const socketOf = (client: pg.PoolClient) => (client as pg.PoolClient & pg.Client).connection.stream as Socket;

function giveUp(this: Socket): void {
  this.destroy(new Error('The connection was silent until its timeout.'));
}

/**
 * Fails a statement whose server has gone silent, as after a lost link.
 * pg's `query_timeout` would too, but it keeps each statement's values in memory until a full collection.
 */
export function dropSilentConnections(pool: pg.Pool, afterMs: number): void {
  pool.on('acquire', (client) => socketOf(client).setTimeout(afterMs, giveUp));
  pool.on('release', (_error, client) => socketOf(client).setTimeout(0, giveUp));
}
