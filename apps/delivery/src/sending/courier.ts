import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { Catalog, type Directory, directoryOf } from '@reach/catalog';
import { type Receipt, SECOND_MS } from '@reach/contracts';
import { Database, pollDueRows } from '@reach/database';
import { Lifecycle } from '@reach/runtime';
import { gatherUntil, mayJoinDigest } from '../messages/digest.rules.ts';
import { DigestsStore } from '../messages/digests.store.ts';
import { edited, type Message } from '../messages/message.ts';
import { MessagesStore } from '../messages/messages.store.ts';
import { heldForMorning } from '../messages/quiet-hours.rules.ts';
import { rerouted } from '../messages/route.rules.ts';
import { nextTask, type Task } from '../messages/schedule.rules.ts';
import { Sender } from './sender.ts';

/** Each has a poller of its own, so that a morning's backlog is never ahead of a P0's retry. */
const LANES = { 'delivery.urgent_messages': 500, 'delivery.ordinary_messages': 1000 };
const TAKEN_FOR_MS = 10 * SECOND_MS;

/** Does whatever is due for a message, until it has to wait or has come to rest. */
@Injectable()
export class Courier implements OnApplicationBootstrap {
  private readonly inHand = new Set<string>();

  constructor(
    private readonly catalog: Catalog,
    private readonly database: Database,
    private readonly digests: DigestsStore,
    private readonly lifecycle: Lifecycle,
    private readonly sender: Sender,
    private readonly store: MessagesStore,
  ) {}

  onApplicationBootstrap(): void {
    for (const [table, pollMs] of Object.entries(LANES)) {
      pollDueRows<{ id: string }>(this.database, this.lifecycle, {
        table,
        pollMs,
        returning: 'id',
        retryMs: TAKEN_FOR_MS,
        handle: ({ id }) => this.work(id),
      });
    }
  }

  /** Starts on a message that was just saved, without waiting for a poller. */
  hurry(message: Message): void {
    const now = Date.now();
    const isDue = (nextTask(message, now)?.at ?? Infinity) <= now;
    if (isDue) this.lifecycle.spawn('a message', this.work(message.id, message));
  }

  /** Applies news from outside, such as a receipt, and acts on what follows from it. */
  async change(id: string, rule: (message: Message) => Message, known?: Message): Promise<Message | undefined> {
    const message = await this.store.change(id, rule, known);
    if (message) this.hurry(message);
    return message;
  }

  private async work(id: string, known?: Message): Promise<void> {
    if (this.inHand.has(id)) return;
    this.inHand.add(id);
    try {
      for (let saved = known; !this.lifecycle.stopping;) {
        const message = saved ?? (await this.store.find(id));
        if (!message) return;
        const now = Date.now();
        const task = nextTask(message, now);
        if (task && task.at <= now) saved = await this.perform(task, message);
        // The poller has moved the due time, and a save puts it right.
        else if (saved || (await this.store.save(message, message))) return;
      }
    } finally {
      this.inHand.delete(id);
    }
  }

  private async perform(task: Task, message: Message): Promise<Message | undefined> {
    const revision = await this.catalog.expect(message.tenant);
    const directory = revision && directoryOf(revision);
    if (task.kind === 'tell items') return this.tellItems(message, task.status);
    if (task.kind === 'revoke') return this.sender.revoke(message, task.stop, directory);

    const next = directory && (await this.beforeSending(message, task, directory));
    if (next) return this.store.save(message, next);
    if (task.kind === 'send') return this.sender.send(message, task.stop, directory);
    const digest = await this.digests.compose(message);
    if (digest) this.hurry(digest);
    return undefined;
  }

  /** The message as it must become first, if anything stands between it and its channel. */
  private async beforeSending(message: Message, task: Task, directory: Directory): Promise<Message | undefined> {
    const changed = rerouted(message, directory) ?? heldForMorning(message, directory, Date.now());
    if (changed || task.kind !== 'send' || !mayJoinDigest(message, directory)) return changed;
    const { fullUntil } = await this.digests.takeAllowance(message, directory.settings.digest_above);
    return edited(message, (progress) => {
      if (fullUntil) progress.gatherUntil = gatherUntil(message, fullUntil, Date.now());
      else progress.sentAlone = true;
    });
  }

  private async tellItems(digest: Message, status: Receipt): Promise<Message | undefined> {
    const tell = (item: Message) => edited(item, (progress) => (progress.digest = { id: digest.id, status }));
    await Promise.all((digest.items ?? []).map((id) => this.store.change(id, tell)));
    return this.store.save(
      digest,
      edited(digest, (progress) => (progress.itemsKnow = status)),
    );
  }
}
