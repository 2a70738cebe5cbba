import { Outage } from '@reach/runtime';
import pg from 'pg';
import { DataSource, type EntityManager, type EntitySchema, MigrationExecutor, type MigrationInterface } from 'typeorm';
import type { PostgresDriver } from 'typeorm/driver/postgres/PostgresDriver.js';
import { dropSilentConnections } from './silence.ts';

/** The tables that one service or library owns. */
export interface Schema {
  entities: EntitySchema[];
  migrations: (new () => MigrationInterface)[];
}

/** SQL that is prepared once per connection. */
export interface Statement {
  name: string;
  text: string;
}

/** A migration of plain SQL. `order` is 13 digits, by TypeORM's rule; migrations only go forward. */
export const migration = (name: string, order: number, sql: string): new () => MigrationInterface =>
  class implements MigrationInterface {
    name = `${name}${order}`;
    up: MigrationInterface['up'] = (runner) => runner.query(sql);
    down = () => Promise.reject(new Error('Migrations only go forward. Restore a backup instead.'));
  };

const MIGRATION_LOCK = 0x7265_6163;
const SILENCE_MS = 60_000;

// A plan prepared while a table is nearly empty would keep scanning it as it grows.
const SESSION_SETTINGS = 'SET enable_seqscan = off; SET jit = off';

/** Connection faults, serialisation failures, exhausted resources, shutdowns, and a primary that became a standby. */
const TRANSIENT_SQLSTATE = /^(08|40|53|57|58|25006)/;
const BROKEN_CONNECTION = /connection|timeout/i;

function isOutage(error: unknown): boolean {
  const cause = (error as { driverError?: unknown }).driverError ?? error;
  if (cause instanceof pg.DatabaseError) return TRANSIENT_SQLSTATE.test(cause.code ?? '');
  const { code, message } = cause as NodeJS.ErrnoException;
  return /^E[A-Z_]+$/.test(code ?? '') || (cause?.constructor === Error && BROKEN_CONNECTION.test(message));
}

/** Every method throws Unavailable when the server can't be reached. */
export class Database {
  private readonly outage = new Outage('PostgreSQL');

  private constructor(
    private readonly source: DataSource,
    private readonly pool: pg.Pool,
  ) {}

  /** Connects, and brings the schemas up to date. */
  static async open(url: string, schemas: Schema[], poolSize = 10): Promise<Database> {
    const source = new DataSource({
      type: 'postgres',
      driver: pg,
      url,
      poolSize,
      applicationName: 'agent-reach',
      connectTimeoutMS: 10_000,
      installExtensions: false,
      entities: schemas.flatMap(({ entities }) => entities),
      migrations: schemas.flatMap(({ migrations }) => migrations),
      migrationsTableName: 'reach_migrations',
      extra: {
        keepAlive: true,
        idleTimeoutMillis: 0,
        onConnect: (client: pg.ClientBase) => client.query(SESSION_SETTINGS),
      },
    });
    await source.initialize();
    const pool = (source.driver as PostgresDriver).master as pg.Pool;
    dropSilentConnections(pool, SILENCE_MS);
    await source.transaction(async ({ queryRunner }) => {
      // Replicas start together. The lock ends with the transaction.
      await queryRunner?.query('SELECT pg_advisory_xact_lock($1)', [MIGRATION_LOCK]);
      await new MigrationExecutor(source, queryRunner).executePendingMigrations();
    });
    return new Database(source, pool);
  }

  /** One committed statement. */
  query<Row>(statement: Statement | string, values: unknown[] = []): Promise<Row[]> {
    const query = typeof statement === 'string' ? { text: statement, values } : { ...statement, values };
    return this.guard(async () => {
      // `pool.query` drops its connection after any error. PGlite's one session would keep the prepared statements,
      // and the next connection could prepare none of them again.
      const client = await this.pool.connect();
      let isBroken = false;
      const ignore = () => {};
      client.on('error', ignore);
      try {
        // pg's own promise leaves a closure in the old generation, which keeps the values until a full collection.
        return await new Promise<Row[]>((resolve, reject) =>
          client.query(query, (error, result) => (error ? reject(error) : resolve(result.rows as Row[]))),
        );
      } catch (error) {
        isBroken = !(error instanceof pg.DatabaseError) || isOutage(error);
        throw error;
      } finally {
        client.off('error', ignore).release(isBroken);
      }
    });
  }

  entities<T>(work: (manager: EntityManager) => Promise<T>): Promise<T> {
    return this.guard(() => work(this.source.manager));
  }

  /** Use only the given manager inside, and call no backend: the embedded database has a single connection. */
  transaction<T>(work: (manager: EntityManager) => Promise<T>): Promise<T> {
    return this.guard(() => this.source.transaction(work));
  }

  close(): Promise<void> {
    return this.source.destroy();
  }

  private async guard<T>(work: () => Promise<T>): Promise<T> {
    try {
      const value = await work();
      this.outage.end();
      return value;
    } catch (error) {
      throw isOutage(error) ? this.outage.begin(error) : error;
    }
  }
}
