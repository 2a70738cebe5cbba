import { Injectable } from '@nestjs/common';
import { MIB, stringifyJson } from '@reach/contracts';
import { Columns, Database, fromNow, textArray } from '@reach/database';
import { Batcher } from '@reach/runtime';
import { callbackFor, contentOf, derivedFrom, fromRow, type MessageRow, ROW, sendsOf } from './message-row.ts';
import { isUrgent, type Message } from './message.ts';

/** A message that is dropped if another with the same key was made within the window. */
export interface NewMessage {
  message: Message;
  dedup?: { key: string; windowMs: number };
}

export interface Change {
  before: Message;
  after: Message;
}

export type Query = <Row>(statement: { name: string; text: string }, values: unknown[]) => Promise<Row[]>;

type Derived = ReturnType<typeof derivedFrom>;

export const requestColumn = (tenant: string, agent: string, id: string): string => `${tenant}/${agent}/${id}`;

const NEW = new Columns<NewMessage & Derived>({
  id: ({ message }) => message.id,
  tenant: ({ message }) => message.tenant,
  receiver: ({ message }) => message.receiver,
  urgent: ({ message }) => isUrgent(message),
  request: ({ message: { tenant, request } }) => request && requestColumn(tenant, request.agent, request.id),
  requester: ({ message }) => message.request?.user,
  approval: ({ message: { tenant, approval } }) => approval && `${tenant}/${approval.id}`,
  dedup_key: ({ dedup, freesKey }) => (freesKey ? undefined : dedup?.key),
  dedup_ms: ({ dedup }) => dedup?.windowMs,
  content: ({ message }) => contentOf(message),
  progress: ({ message }) => stringifyJson(message.progress),
  due_ms: ({ dueInMs }) => dueInMs,
  expires_ms: ({ expiresInMs }) => expiresInMs,
});

// In the order of keys, so that two replicas that race for the same ones don't deadlock.
const INSERT = {
  name: 'insert messages',
  text: `INSERT INTO delivery.messages (id, tenant, receiver, urgent, request, requester, approval, dedup_key, dedup_until,
           content, progress, version, due_at, expires_at)
         SELECT id, tenant, receiver, urgent::boolean, request, requester, approval, dedup_key, ${fromNow('dedup_ms')},
           content, progress, 0, ${fromNow('due_ms')}, ${fromNow('expires_ms')}
         FROM ${NEW.table} ORDER BY dedup_key, id ON CONFLICT DO NOTHING RETURNING id`,
};

const HOLDERS = {
  name: 'holders of dedup keys',
  text: `WITH freed AS (UPDATE delivery.messages SET dedup_key = NULL WHERE dedup_key = ANY ($2::text[]) AND dedup_until <= now())
         SELECT id, dedup_key FROM delivery.messages WHERE id = ANY ($1::text[])
         UNION ALL SELECT id, dedup_key FROM delivery.messages WHERE dedup_key = ANY ($2::text[]) AND dedup_until > now()`,
};

const CHANGED = new Columns<Change & Derived & { turn: number }>({
  id: ({ after }) => after.id,
  turn: ({ turn }) => turn,
  version: ({ after }) => after.version,
  progress: ({ after }) => stringifyJson(after.progress),
  due_ms: ({ dueInMs }) => dueInMs,
  expires_ms: ({ expiresInMs }) => expiresInMs,
  gathering: ({ gathering }) => gathering,
  frees_key: ({ freesKey }) => freesKey,
  sends: ({ after }) => stringifyJson(sendsOf(after)),
  url: ({ after }) => after.callbackUrl,
  callback: ({ before, after }) => callbackFor(before, after),
});

// One statement, so that a change, what the inbox shows and the callback about it are committed together.
const SAVE = {
  name: 'save messages',
  text: `WITH saved AS (
           UPDATE delivery.messages AS m SET progress = given.progress, version = given.version::int,
             due_at = ${fromNow('due_ms')}, expires_at = ${fromNow('expires_ms')}, gathering = given.gathering,
             dedup_key = CASE WHEN frees_key::boolean THEN NULL ELSE dedup_key END
           FROM ${CHANGED.table} WHERE m.id = ANY ($1::text[]) AND m.id = given.id AND m.version = given.version::int - 1
           RETURNING m.id, m.tenant, m.version, turn, sends, url, callback),
         sends AS (
           INSERT INTO delivery.sends SELECT send.* FROM saved, json_populate_recordset(NULL::delivery.sends, sends::json) send
           ON CONFLICT (message, stop) DO UPDATE SET sent_ms = excluded.sent_ms, failed = excluded.failed,
             delivered = excluded.delivered, read = excluded.read, acted = excluded.acted, inbox = excluded.inbox),
         callbacks AS (
           INSERT INTO delivery.callbacks (id, message, tenant, url, body)
           SELECT id || '-' || version, id, tenant, url, callback FROM saved WHERE callback IS NOT NULL)
         SELECT turn::int FROM saved`,
};

const FIND = { name: 'find messages', text: `SELECT id, ${ROW} FROM delivery.messages WHERE id = ANY ($1::text[])` };

/** Returns the ids that were new. */
export async function insertMessages(query: Query, batch: NewMessage[]): Promise<Set<string>> {
  const now = Date.now();
  const values = NEW.of(batch.map((one) => ({ ...one, ...derivedFrom(one.message, now) })));
  return new Set((await query<{ id: string }>(INSERT, values)).map(({ id }) => id));
}

/** Each change is saved only if its message is still as `before`. Returns the messages that were, by position. */
export async function saveMessages(query: Query, changes: Change[]): Promise<(Message | undefined)[]> {
  const now = Date.now();
  const next = changes.map(({ before, after }, turn) => ({
    turn,
    before,
    after: { ...after, version: before.version + 1 },
    ...derivedFrom(after, now),
  }));
  const saved = new Set((await query<{ turn: number }>(SAVE, CHANGED.of(next))).map(({ turn }) => turn));
  return next.map(({ turn, after }) => (saved.has(turn) ? after : undefined));
}

@Injectable()
export class MessagesStore {
  private readonly query: Query = (statement, values) => this.database.query(statement, values);

  private readonly inserts = new Batcher<NewMessage, string | undefined>((batch) => this.insertAll(batch), {
    maxBytes: 8 * MIB,
    bytesOf: ({ message }) => message.body.length,
  });

  private readonly saves = new Batcher<Change, Message | undefined>((changes) => saveMessages(this.query, changes));

  private readonly finds = new Batcher<string, Message | undefined>(async (ids) => {
    const rows = await this.query<MessageRow & { id: string }>(FIND, [textArray(ids)]);
    const found = new Map(rows.map((row) => [row.id, fromRow(row)]));
    return ids.map((id) => found.get(id));
  });

  constructor(private readonly database: Database) {}

  /** Returns the id that stands for the message: its own, or that of the earlier one which it duplicates. */
  async insert(message: NewMessage): Promise<string> {
    for (;;) {
      const id = await this.inserts.add(message);
      if (id) return id;
    }
  }

  /** Returns nothing if the message has changed since `before`. */
  save(before: Message, after: Message): Promise<Message | undefined> {
    return this.saves.add({ before, after });
  }

  find(id: string): Promise<Message | undefined> {
    return this.finds.add(id);
  }

  /** A digest's messages, without those that have been withdrawn since. */
  async itemsOf({ items }: Message): Promise<Message[] | undefined> {
    return items && (await this.findAll(items)).filter(({ progress }) => !progress.closed);
  }

  async findAll(ids: string[]): Promise<Message[]> {
    return (await Promise.all(ids.map((id) => this.find(id)))).filter((message) => message !== undefined);
  }

  /** Applies a rule to the latest state, again if another change came between. `known` saves the first read. */
  async change(id: string, rule: (message: Message) => Message, known?: Message): Promise<Message | undefined> {
    for (let before = known ?? (await this.find(id)); before; before = await this.find(id)) {
      const saved = await this.save(before, rule(before));
      if (saved) return saved;
    }
    return undefined;
  }

  /** A message gets no id if the key that was in its way has just been freed. */
  private async insertAll(batch: NewMessage[]): Promise<(string | undefined)[]> {
    const stored = await insertMessages(this.query, batch);
    const left = batch.filter(({ message }) => !stored.has(message.id));
    const wanted = [left.map(({ message }) => message.id), left.map(({ dedup }) => dedup?.key)].map(textArray);
    const holders = left.length ? await this.query<{ id: string; dedup_key: string | null }>(HOLDERS, wanted) : [];
    const byKey = new Map(holders.map(({ id, dedup_key: key }) => [key, id]));
    for (const { id } of holders) stored.add(id);
    return batch.map(({ message: { id }, dedup }) => (stored.has(id) ? id : dedup && byKey.get(dedup.key)));
  }
}
