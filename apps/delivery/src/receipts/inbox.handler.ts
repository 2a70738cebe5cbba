import { Controller } from '@nestjs/common';
import { On } from '@reach/bus';
import {
  type EventData,
  GiveReceipt,
  type InboxItem,
  type InboxPage,
  noSuchNotification,
  ReadInbox,
} from '@reach/contracts';
import type { Message } from '../messages/message.ts';
import { MessagesStore } from '../messages/messages.store.ts';
import { receiptFor, stopSeenBy, withReceipt } from '../messages/receipt.rules.ts';
import { inboxItemOf } from '../messages/view.rules.ts';
import { Courier } from '../sending/courier.ts';
import { InboxStore } from './inbox.store.ts';

/** A person's inbox holds all that was sent to them, on any channel, so a mail or an SMS can be acknowledged there. */
@Controller()
export class InboxHandler {
  constructor(
    private readonly courier: Courier,
    private readonly inbox: InboxStore,
    private readonly store: MessagesStore,
  ) {}

  @On(ReadInbox)
  async read({ tenant, user, ...query }: EventData<typeof ReadInbox>): Promise<InboxPage> {
    const rows = await this.inbox.page(tenant, user, { ...query, limit: query.limit + 1 });
    const shown = rows.slice(0, query.limit);
    const messages = await this.store.findAll(shown.map(({ id }) => id));
    return {
      notifications: await Promise.all(messages.map((message) => this.itemOf(message, user))),
      unread: await this.inbox.countUnread(tenant, user),
      next: rows.length > shown.length ? shown.at(-1)?.cursor : undefined,
    };
  }

  @On(GiveReceipt)
  async receive({ tenant, user, id, status }: EventData<typeof GiveReceipt>): Promise<InboxItem> {
    const message = await this.courier.change(id, (latest) => {
      const stop = latest.tenant === tenant ? stopSeenBy(latest, user) : -1;
      if (stop < 0) throw noSuchNotification();
      return withReceipt(latest, stop, receiptFor(latest, status), Date.now());
    });
    if (!message) throw noSuchNotification();
    return this.itemOf(message, user);
  }

  private async itemOf(message: Message, user: string): Promise<InboxItem> {
    return inboxItemOf(message, user, await this.store.itemsOf(message));
  }
}
