import { Controller } from '@nestjs/common';
import { On } from '@reach/bus';
import {
  CountRates,
  DAY_MS,
  type EventData,
  FindNotification,
  type LinkedMessage,
  ListNotifications,
  noSuchNotification,
  type Notification,
  type NotificationList,
  type NotificationRates,
  OpenLink,
  Problem,
  RevokeNotification,
} from '@reach/contracts';
import { SOURCES } from '../messages/message.ts';
import { MessagesStore } from '../messages/messages.store.ts';
import { closed } from '../messages/receipt.rules.ts';
import { isSender, maySee, notificationOf } from '../messages/view.rules.ts';
import { Courier } from '../sending/courier.ts';
import { Links } from '../sending/links.ts';
import { ReportsStore } from './reports.store.ts';

const WITHDRAWN = 'This message was withdrawn.';

/** What senders and operators ask about notifications. */
@Controller()
export class ReportsHandler {
  constructor(
    private readonly courier: Courier,
    private readonly links: Links,
    private readonly reports: ReportsStore,
    private readonly store: MessagesStore,
  ) {}

  @On(FindNotification)
  async find({ id, ...viewer }: EventData<typeof FindNotification>): Promise<Notification> {
    const message = await this.store.find(id);
    if (!message || !maySee(message, viewer)) throw noSuchNotification();
    return notificationOf(message);
  }

  @On(ListNotifications)
  async list({ agent, requestId, ...viewer }: EventData<typeof ListNotifications>): Promise<NotificationList> {
    const messages = await this.reports.causedBy(viewer.caller.tenant, agent, requestId);
    return { notifications: messages.filter((message) => maySee(message, viewer)).map(notificationOf) };
  }

  @On(RevokeNotification)
  async revoke({ id, ...viewer }: EventData<typeof RevokeNotification>): Promise<Notification> {
    const revoked = await this.courier.change(id, (message) => {
      if (!maySee(message, viewer)) throw noSuchNotification();
      // An agent must not silence the alerts that its own calls caused.
      if (!viewer.isAdmin && !(message.source === SOURCES.notify && isSender(message, viewer))) {
        throw new Problem('forbidden', 'Only the caller of reach.notify, or an administrator, may revoke a message.');
      }
      if (message.approval) throw new Problem('conflict', "An approval's message closes with it. Decide or cancel it.");
      return closed(message, WITHDRAWN, Date.now());
    });
    if (!revoked) throw noSuchNotification();
    return notificationOf(revoked);
  }

  @On(CountRates)
  async rates({ tenant, days }: EventData<typeof CountRates>): Promise<NotificationRates> {
    return { days, ...(await this.reports.rates(tenant, Date.now() - days * DAY_MS)) };
  }

  /** Records nothing, because mail scanners open links. */
  @On(OpenLink)
  async open({ ticket }: EventData<typeof OpenLink>): Promise<LinkedMessage> {
    const id = this.links.messageIn(ticket);
    const message = id && (await this.store.find(id));
    if (!message) throw noSuchNotification();
    if (message.progress.closed) return { title: WITHDRAWN, body: '', links: [] };
    const items = (await this.store.itemsOf(message)) ?? [];
    const links = items.map((item) => ({ text: item.title, url: this.links.toMessage(item.id) ?? '' }));
    return { title: message.title, body: message.body, links };
  }
}
