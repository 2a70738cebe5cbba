import { migration, type Schema } from '@reach/database';

// Every other open row has a due time, and is found by that.
const INDEX_HELD = `CREATE INDEX ledger_held_by_user ON executor.ledger (tenant, "user") WHERE state = 'held'`;

export const privacySchema: Schema = { entities: [], migrations: [migration('HeldByUser', 1798848001510, INDEX_HELD)] };
