import { MIB, type PageQuery, Problem } from '@reach/contracts';
import type { Database } from '@reach/database';

/** A page ends early once it holds this much, because one row can hold a whole request. */
const MAX_PAGE_BYTES = 8 * MIB;
const CURSOR = /^(\d{1,16})\/(\P{Cc}+)$/u;

export interface Page<Row> {
  rows: Row[];
  /** The cursor of the next page, if there is one. */
  next?: string;
}

/** One query for a page of rows, newest first. Its SQL holds only names; every value is a parameter. */
export class PageSearch {
  private readonly values: unknown[] = [];
  private readonly branches: string[] = [];
  private readonly after?: { at: string; id: string };

  constructor(private readonly query: PageQuery) {
    if (query.cursor === undefined) return;
    const [, micros, id] = CURSOR.exec(Buffer.from(query.cursor, 'base64url').toString()) ?? [];
    if (!id) throw new Problem('invalid_request', 'cursor: must be the `next` of an earlier page');
    this.after = { at: `'epoch'::timestamptz + ${this.value(micros)}::bigint * interval '1 us'`, id: this.value(id) };
  }

  value(value: unknown): string {
    return `$${this.values.push(value)}`;
  }

  /** A condition for each column that is given a value. */
  equal(columns: Record<string, unknown>): string[] {
    return Object.entries(columns).flatMap(([name, value]) =>
      value === undefined ? [] : `"${name}" = ${this.value(value)}`,
    );
  }

  /** `columns` must include `bytes`. Each branch is limited by itself, so that it can follow an index. */
  add(view: string, time: string, columns: string, conditions: string[]): void {
    const { after } = this;
    const all = after
      ? [...conditions, `${time} <= ${after.at} AND (${time} < ${after.at} OR id < ${after.id})`]
      : conditions;
    this.branches.push(
      `(SELECT ${time} AS at, id, ${columns} FROM ${view} WHERE ${all.join(' AND ')}
        ORDER BY ${time} DESC, id DESC LIMIT ${this.query.limit + 1})`,
    );
  }

  async run<Row>(database: Database): Promise<Page<Row>> {
    const rows = await database.query<Row & { id: string; micros: string; found: number }>(
      `SELECT * FROM (
         SELECT *, (extract(epoch FROM at) * 1e6)::bigint::text AS micros, count(*) OVER ()::int AS found,
           sum(bytes) OVER (ORDER BY at DESC, id DESC) - bytes AS bytes_before
         FROM (${this.branches.join(' UNION ALL ')}) AS branches) AS sized
       WHERE bytes_before < ${MAX_PAGE_BYTES} ORDER BY at DESC, id DESC LIMIT ${this.query.limit}`,
      this.values,
    );
    const last = rows.at(-1);
    const hasMore = last && last.found > rows.length;
    return { rows, next: hasMore ? Buffer.from(`${last.micros}/${last.id}`).toString('base64url') : undefined };
  }
}
