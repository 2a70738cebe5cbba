import { Controller } from '@nestjs/common';
import { Bus, NoAnswer, On } from '@reach/bus';
import { Catalog, type Directory, directoryOf, MissingSecret } from '@reach/catalog';
import {
  type ChannelPost,
  DecideApproval,
  HearChannel,
  noSuchChannel,
  Problem,
  reachError,
  SECOND_MS,
} from '@reach/contracts';
import { Lifecycle } from '@reach/runtime';
import { log, type Trace } from '@reach/telemetry';
import type { Heard } from '../channels/channel.ts';
import { channelFor } from '../channels/channels.ts';
import { notGenuine } from '../channels/signatures.ts';
import type { Message } from '../messages/message.ts';
import { MessagesStore } from '../messages/messages.store.ts';
import { receiptFor, withReceipt } from '../messages/receipt.rules.ts';
import { Courier } from '../sending/courier.ts';
import { Envelopes } from '../sending/envelopes.ts';
import { Links } from '../sending/links.ts';

type Press = Extract<Heard, { button: string }>;

/** Slack gives up on a button after three seconds. */
const DECIDE_WITHIN_MS = 2.5 * SECOND_MS;

/** Receipts and button presses that a channel's service posts back. */
@Controller()
export class ChannelPostsHandler {
  constructor(
    private readonly bus: Bus,
    private readonly catalog: Catalog,
    private readonly courier: Courier,
    private readonly envelopes: Envelopes,
    private readonly lifecycle: Lifecycle,
    private readonly links: Links,
    private readonly store: MessagesStore,
  ) {}

  @On(HearChannel)
  async hear(post: ChannelPost, trace: Trace): Promise<void> {
    const { tenant, channel } = post;
    const revision = await this.catalog.expect(tenant);
    const directory = revision && directoryOf(revision);
    const settings = directory?.channels.get(channel);
    if (!directory || !settings || !channelFor(settings).hear) throw noSuchChannel();

    const url = this.links.toChannel(tenant, channel, post.ticket) ?? '';
    const heard = await channelFor(settings)
      .hear?.({ ...post, url }, settings, this.envelopes.means(tenant, settings.timeout_ms, trace))
      .catch((error: unknown) =>
        Promise.reject(error instanceof MissingSecret ? notGenuine("it can't be checked") : error),
      );
    if (!heard) return;
    const send = this.links.sendIn(heard.ticket);
    if (!send) throw notGenuine('its ticket was not signed by this installation');
    const message = await this.store.find(send.id);
    if (message?.tenant !== tenant || message.progress.stops[send.stop]?.channel !== channel) {
      throw new Problem('not_found', 'This channel has no such message.');
    }

    if ('button' in heard) {
      const reply = await this.press(heard, message, send.stop, directory, trace);
      const failed = ({ message: reason }: Error) =>
        log.warn({ tenant, channel, reason }, 'a reply to a button failed');
      if (reply) this.lifecycle.spawn('a reply to a button', heard.reply(reply).catch(failed));
      return;
    }
    const { receipt, reason } = heard;
    const failure = `The channel reported that the message was not delivered${reason ? `: ${reason}` : ''}.`;
    const error = receipt === 'failed' ? reachError('backend_error', failure) : undefined;
    await this.courier.change(
      message.id,
      (latest) => withReceipt(latest, send.stop, receiptFor(latest, receipt), Date.now(), error),
      message,
    );
  }

  /** Returns what the one who pressed should be told. */
  private async press(press: Press, message: Message, stop: number, { people }: Directory, trace: Trace) {
    const [user, person] = people.entries().find(([, one]) => press.isPressedBy(one)) ?? [];
    if (user === undefined || !person) return 'Your chat account is not linked to a user, so nothing was done.';
    const { id, tenant, approval } = message;
    if (press.button === 'acknowledge' || !approval) {
      await this.courier.change(id, (latest) => withReceipt(latest, stop, receiptFor(latest, 'acted'), Date.now()));
      return 'Acknowledged.';
    }
    try {
      const decision = { id: approval.id, decision: press.button, approver: { tenant, user, roles: person.roles } };
      await this.bus.ask(DecideApproval, decision, trace, DECIDE_WITHIN_MS);
    } catch (error) {
      if (error instanceof NoAnswer) return 'Your decision is not confirmed yet. This message will change once it is.';
      if (error instanceof Problem) return error.message;
      throw error;
    }
    await this.courier.change(id, (latest) => withReceipt(latest, stop, 'acted', Date.now()));
    return undefined;
  }
}
