import { Injectable } from '@nestjs/common';
import type { Reading } from '@reach/counters';
import { Database, deleteSome, textArray } from '@reach/database';
import { Batcher, Lifecycle } from '@reach/runtime';
import type { Spending, Tally } from './tally.rules.ts';

export interface Charge {
  /** A charge that is stored already is not made again. */
  id: string;
  /** Nor is one for a request that the ledger has settled. */
  request?: string;
  spendings: Spending[];
}

export interface Charged {
  /** The position of the first spending that had no room. Nothing was charged then. */
  exceeded: number | null;
  /** Until that tally's window closes; without one, until any of theirs does. */
  leftMs: number;
}

const CHARGE = { name: 'charge', text: 'SELECT exceeded, left_ms AS "leftMs" FROM permission.charge($1)' };
const READ = {
  name: 'read tallies',
  text: `SELECT id, used::float8 AS count, extract(epoch FROM until - now())::float8 * 1000 AS "leftMs"
         FROM permission.tallies WHERE id = ANY ($1::text[]) AND until > now()`,
};

/** Exact sums. A charge takes from all of its tallies or from none, once. */
@Injectable()
export class TallyStore {
  // Each update of a row in one transaction makes the next dearer, so batches stay small.
  private readonly charges = new Batcher<Charge, Charged>(
    (batch) => {
      const given = batch.map(({ id, request, spendings }) => ({
        id,
        request,
        spendings: spendings.map(({ key, amount, max, windowMs }) => ({ key, amount, max, window_ms: windowMs })),
      }));
      return this.lifecycle.persist(() => this.database.query<Charged>(CHARGE, [JSON.stringify(given)]));
    },
    { maxItems: 128 },
  );

  private readonly refunds = new Batcher<string>(async (ids) => {
    await this.lifecycle.persist(() => this.database.query('SELECT permission.refund($1::text[])', [textArray(ids)]));
  });

  constructor(
    private readonly database: Database,
    private readonly lifecycle: Lifecycle,
  ) {}

  charge(charge: Charge): Promise<Charged> {
    return this.charges.add(charge);
  }

  /** Gives back what a charge took, if it is stored and its window is still open. */
  refund(id: string): Promise<void> {
    return this.refunds.add(id);
  }

  async read(tallies: Tally[]): Promise<Reading[]> {
    const rows = await this.database.query<Reading & { id: string }>(READ, [textArray(tallies.map(({ key }) => key))]);
    return tallies.map(({ key }) => rows.find(({ id }) => id === key) ?? { count: 0, leftMs: 0 });
  }

  async deleteOld(): Promise<boolean> {
    const where = "until < now() - interval '1 day'";
    const more = await deleteSome(this.database, 'permission.charges', where);
    return (await deleteSome(this.database, 'permission.tallies', where)) || more;
  }
}
