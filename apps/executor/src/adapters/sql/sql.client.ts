import { guardedSocket, tuningOf } from '@reach/catalog';
import {
  digest,
  escapePointer,
  type FieldProblem,
  type Json,
  type JsonObject,
  parseJson,
  type SqlBackend,
} from '@reach/contracts';
import pg from 'pg';
import { type Adapter, type Answer, type BackendRequest, type Exchange, ok } from '../adapter.ts';
import type { Surroundings } from '../surroundings.ts';
import { type Row, statementOf, statusFor } from './statement.rules.ts';

const CONNECT_TIMEOUT_MS = 15_000;
const PROBE_TIMEOUT_MS = 5000;
const LOOPBACK = /^(localhost|127(\.\d+){3}|::1)$/;

const hasNul = (value: Json): boolean =>
  Array.isArray(value) ? value.some(hasNul) : typeof value === 'string' && value.includes('\0');

/** Runs a tool's own query in a read-only transaction. Arguments travel as parameters. */
export class SqlAdapter implements Adapter {
  readonly endpoints: string[];
  private readonly pools = new Map<string, { secrets: string; pool: pg.Pool }>();

  constructor(
    private readonly backend: SqlBackend,
    private readonly around: Surroundings,
  ) {
    this.endpoints = [backend.url].flat();
  }

  check({ arguments: args }: BackendRequest): FieldProblem[] {
    return Object.entries(args).flatMap(([name, value]) =>
      hasNul(value) ? { path: `/${escapePointer(name)}`, expected: 'text without NUL characters' } : [],
    );
  }

  send(endpoint: string, { tool, arguments: args }: BackendRequest, exchange: Exchange): Promise<Answer> {
    const { text, valuesFor, maxRows, meaningsOf } = statementOf(tool);
    const { timeout_ms: timeoutMs, max_response_bytes: maxBytes } = tuningOf(tool);
    return this.readOnly(endpoint, timeoutMs, exchange, text, valuesFor(args), (found) => {
      const repeated = found[0]?.repeated;
      if (repeated)
        return { ...ok(null), unusable: `ambiguous: the query must rename one of its columns "${repeated}"` };
      const kept = found.slice(0, maxRows);
      if (kept.some(({ json }) => json === null))
        return { ...ok(null), unusable: `too large: over the limit of ${maxBytes} bytes` };
      const rows = kept.map(({ json }) => parseJson(json ?? '') as JsonObject);
      return ok({ rows, more: found.length > maxRows, fields: meaningsOf(Object.keys(rows[0] ?? {})) });
    });
  }

  probe(endpoint: string, exchange: Exchange): Promise<Answer> {
    return this.readOnly(endpoint, PROBE_TIMEOUT_MS, exchange, 'SELECT 1', []);
  }

  /** Planning the query proves that the database has its tables and fields, and lets this user read them. */
  examine(endpoint: string, { tool }: BackendRequest, exchange: Exchange): Promise<Answer> {
    const { text, valuesFor } = statementOf(tool);
    return this.readOnly(endpoint, PROBE_TIMEOUT_MS, exchange, `EXPLAIN ${text}`, valuesFor({}));
  }

  async close(): Promise<void> {
    // Not awaited: a pool ends only when its queries have.
    for (const { pool } of this.pools.values()) void pool.end();
    this.pools.clear();
  }

  private async readOnly(
    endpoint: string,
    timeoutMs: number,
    exchange: Exchange,
    text: string,
    values: unknown[],
    toAnswer: (rows: Row[]) => Answer = () => ok(null),
  ): Promise<Answer> {
    let client: pg.PoolClient | undefined;
    try {
      const connected = (client = await (await this.poolFor(endpoint, exchange)).connect());
      exchange.onAbandon(() => void (client && connected.end()));
      exchange.sending();
      await connected.query(`BEGIN READ ONLY; SET LOCAL statement_timeout = ${timeoutMs}; SET LOCAL TimeZone = 'UTC'`);
      // The extended protocol takes one statement only, also where there are no parameters.
      const query = { text, values, queryMode: 'extended' };
      return toAnswer((await connected.query<Row>(query)).rows);
    } catch (error) {
      if (!(error instanceof pg.DatabaseError)) throw error;
      const { code = '', message } = error;
      return { status: statusFor(code), headers: {}, body: { code, message } };
    } finally {
      const used = client;
      client = undefined;
      used?.query('ROLLBACK').then(
        () => used.release(),
        () => used.release(true),
      );
    }
  }

  private async poolFor(endpoint: string, exchange: Exchange): Promise<pg.Pool> {
    const password = await this.around.reveal(this.backend.password ?? '', exchange);
    const ca = await this.around.reveal(this.backend.ca ?? '', exchange);
    const secrets = digest(password, ca);
    const known = this.pools.get(endpoint);
    if (known?.secrets === secrets) return known.pool;
    void known?.pool.end();
    const pool = this.newPool(new URL(endpoint), password, ca || undefined);
    this.pools.set(endpoint, { secrets, pool });
    return pool;
  }

  /** pg takes whatever is left out or empty from the environment, which is the installation's and not the tenant's. */
  private newPool(url: URL, password: string, ca: string | undefined): pg.Pool {
    const host = url.hostname.replace(/^\[|\]$/g, '');
    const port = Number(url.port || 5432);
    const { tls = LOOPBACK.test(host) && !ca ? 'off' : 'verify', concurrency } = this.backend;
    const ignore = () => {};
    return new pg.Pool({
      host,
      port,
      user: decodeURIComponent(url.username),
      database: decodeURIComponent(url.pathname.slice(1)),
      password: () => password,
      ssl: tls === 'verify' && { ca, host },
      options: ' ',
      application_name: 'agent-reach',
      stream: () => guardedSocket(this.around.addresses, host, port),
      max: concurrency,
      connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    })
      .on('error', ignore)
      .on('connect', (client) => client.on('error', ignore));
  }
}
