import { migration, type Schema } from '@reach/database';

// The calls that the executor may take up again, each under the revision that it names.
const CREATE_VIEW = `
CREATE VIEW executor.open_calls AS
  SELECT tenant, call FROM executor.ledger WHERE due_at IS NOT NULL
  UNION ALL
  SELECT tenant, call FROM executor.ledger WHERE state = 'held'
  UNION ALL
  SELECT tenant, call FROM executor.ledger WHERE status = 'unknown' AND resolution IS NULL AND NOT replayed`;

export const openCallsSchema: Schema = {
  entities: [],
  migrations: [migration('OpenCalls', 1798848001001, CREATE_VIEW)],
};
