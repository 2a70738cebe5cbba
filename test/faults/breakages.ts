// Shows that the checker can fail: each safeguard is broken in the run's own database, and must be reported.
import { sql } from '../support/postgres.ts';
import { times } from '../support/waiting.ts';
import { check } from './checker/check.ts';
import { historyOf } from './checker/history.ts';
import { requestMaker } from './harness/requests.ts';

const REQUESTS_PER_TRY = 60;
/** A broken lock shows only on a resource that two executors meet on, which depends on its partition. */
const TRIES = 45;

const trigger = (event: string, table: string, body: string) => `
  CREATE FUNCTION broken() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN ${body.replaceAll("'", "''")}; RETURN NEW; END';
  CREATE TRIGGER broken BEFORE ${event} ON ${table} FOR EACH ROW EXECUTE FUNCTION broken()`;

const BREAKAGES = [
  {
    name: 'the claim',
    // A claim wins even if the request has a row.
    sql: trigger(
      'INSERT',
      'executor.ledger',
      "DELETE FROM executor.ledger WHERE id = NEW.id AND NEW.state = 'claimed'",
    ),
    load: { mix: { write: 1 }, sentTwice: 1 },
    rule: 'no second effect',
  },
  {
    name: 'the lock',
    sql: trigger('INSERT', 'executor.ledger', 'NEW.lock := NULL'),
    load: { mix: { locked: 1 } },
    rule: 'one at a time',
  },
  {
    name: "the approval's compare-and-set",
    // Whoever closes it finds it pending.
    sql: trigger('UPDATE', 'permission.approvals', "NEW.state := 'pending'"),
    load: { mix: { guarded: 1 } },
    rule: 'approvals hold',
  },
];

/** Returns whether each was reported, under its own rule. */
export async function runBreakages({ reach, traffic }, chance): Promise<boolean> {
  let allReported = true;
  for (const [index, { name, sql: breaking, load, rule }] of BREAKAGES.entries()) {
    await sql(reach.databaseUrl, breaking);
    const record = traffic.startRecord();
    const makeRequest = requestMaker(chance, { name: `broken${index}-`, overHttp: 0.5, misbehaves: false, ...load });
    let found = [];
    for (let tries = 0; tries < TRIES && !found.length; tries++) {
      traffic.send(times(REQUESTS_PER_TRY, makeRequest));
      await traffic.settled();
      found = check(historyOf(record)).filter((violation) => violation.rule === rule);
    }
    await sql(reach.databaseUrl, 'DROP FUNCTION broken CASCADE');
    const verdict = found.length
      ? `${found.length} violations of "${rule}", such as: ${found[0].what}`
      : 'NOT REPORTED';
    console.log(`With ${name} broken, ${record.requests.length} requests: ${verdict}`);
    allReported &&= found.length > 0;
  }
  return allReported;
}
