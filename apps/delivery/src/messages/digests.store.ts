import { Injectable } from '@nestjs/common';
import { digest, HOUR_MS } from '@reach/contracts';
import { Database, fromNow } from '@reach/database';
import { type Allowance, digestOf, gatheringKey, MAX_DIGEST_ITEMS, takeAllowance } from './digest.rules.ts';
import { fromRow, type MessageRow, ROW } from './message-row.ts';
import { edited, type Message } from './message.ts';
import { insertMessages, type Query, saveMessages } from './messages.store.ts';

const LOCK = {
  name: 'lock an allowance',
  text: `INSERT INTO delivery.allowances VALUES ($1, '[]', ${fromNow(`${HOUR_MS}`)})
         ON CONFLICT (id) DO UPDATE SET expires_at = excluded.expires_at RETURNING recent`,
};
const SPEND = { name: 'spend an allowance', text: 'UPDATE delivery.allowances SET recent = $2 WHERE id = $1' };
const GATHERED = {
  name: 'gathered messages',
  text: `SELECT ${ROW} FROM delivery.messages WHERE gathering = $1 LIMIT ${MAX_DIGEST_ITEMS} FOR UPDATE`,
};

/** A receiver's row in `allowances` is the lock that makes replicas count together, and compose one digest. */
@Injectable()
export class DigestsStore {
  constructor(private readonly database: Database) {}

  takeAllowance(message: Message, perHour: number): Promise<Allowance> {
    return this.locked(message, async (query, id, recent) => {
      const allowance = takeAllowance(recent, perHour, Date.now());
      if (!allowance.fullUntil) await query(SPEND, [id, JSON.stringify(allowance.recent)]);
      return allowance;
    });
  }

  /** Turns what has gathered beside this message into a digest, unless another replica just has. */
  compose(message: Message): Promise<Message | undefined> {
    return this.locked(message, async (query) => {
      const items = (await query<MessageRow>(GATHERED, [gatheringKey(message)])).map(fromRow);
      const [first, ...others] = items.sort((one, other) => one.createdAt - other.createdAt);
      if (!first) return undefined;
      const composed = digestOf([first, ...others], Date.now());
      const joined = (item: Message) =>
        edited(item, (progress) => {
          progress.digest = { id: composed.id, status: 'queued' };
          delete progress.gatherUntil;
        });
      await insertMessages(query, [{ message: composed }]);
      await saveMessages(
        query,
        items.map((before) => ({ before, after: joined(before) })),
      );
      return composed;
    });
  }

  private locked<T>({ tenant, receiver }: Message, work: (query: Query, id: string, recent: number[]) => Promise<T>) {
    return this.database.transaction(async (manager) => {
      const query: Query = ({ text }, values) => manager.query(text, values);
      const id = digest(tenant, receiver);
      const [row] = await query<{ recent: string }>(LOCK, [id]);
      return work(query, id, JSON.parse(row?.recent ?? '[]') as number[]);
    });
  }
}
