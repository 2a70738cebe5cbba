import { Injectable } from '@nestjs/common';
import { Bus } from '@reach/bus';
import { AddressRule, type Directory, type OutcomeVariables, Secrets } from '@reach/catalog';
import { type ChannelSettings, RouteCall } from '@reach/contracts';
import type { Trace } from '@reach/telemetry';
import type { Means, Outgoing } from '../channels/channel.ts';
import { outputOf } from '../channels/abilities.ts';
import type { Message, Stop } from '../messages/message.ts';
import { MessagesStore } from '../messages/messages.store.ts';
import { requestOf } from '../messages/view.rules.ts';
import { Links } from './links.ts';
import { adaptOutput } from './output.rules.ts';

const NO_OUTCOME: OutcomeVariables = {
  result: {},
  args: {},
  tool: { name: '', domain: '', category: '', long_running: false },
};

function headingOf({ title, priority, approval }: Message, { brokeQuietHours }: Stop): string {
  const marks = [priority === 'p0' && !approval && 'P0', brokeQuietHours && 'sent in quiet hours'].filter(Boolean);
  return marks.length ? `[${marks.join(', ')}] ${title}` : title;
}

/** Prepares what a channel is handed. */
@Injectable()
export class Envelopes {
  constructor(
    private readonly addresses: AddressRule,
    private readonly bus: Bus,
    private readonly links: Links,
    private readonly secrets: Secrets,
    private readonly store: MessagesStore,
  ) {}

  means(tenant: string, timeoutMs: number, trace: Trace): Means {
    return {
      addresses: this.addresses,
      signal: AbortSignal.timeout(timeoutMs),
      traceparent: trace.traceparent,
      secret: (reference) => this.secrets.get(tenant, reference),
      callTool: (call) => this.bus.send(RouteCall, call, trace),
    };
  }

  /** Throws SendFailure if the channel's output adapter can't make what it must. */
  async outgoing(message: Message, stop: Stop, settings: ChannelSettings, directory: Directory): Promise<Outgoing> {
    const { id, tenant, source, priority, title, body, createdAt, approval } = message;
    const index = message.progress.stops.indexOf(stop);
    const ticket = this.links.ticketFor(id, index);
    const link = approval ? this.links.toApproval(approval.id) : this.links.toMessage(id);
    const items = await this.store.itemsOf(message);
    const outgoing: Outgoing = {
      id,
      tenant,
      source,
      priority,
      title,
      body,
      createdAt,
      approval,
      ticket,
      link,
      sendId: `${id}_${index}`,
      failedAttempts: stop.failures,
      person: stop.person,
      contact: directory.contacts.get(stop.person) ?? {},
      brokeQuietHours: stop.brokeQuietHours ?? false,
      heading: headingOf(message, stop),
      request: requestOf(message),
      items: items?.map((item) => ({ id: item.id, title: item.title, link: this.links.toMessage(item.id) })),
      receiptUrl: this.links.toChannel(tenant, stop.channel, ticket),
    };
    const name = outputOf(settings);
    const adapter = name && directory.outputs.get(name);
    if (!adapter) return outgoing;
    const output = adaptOutput(name, adapter, {
      ...(message.outcome ?? NO_OUTCOME),
      message: { id, title, body, priority, receiver: stop.person, link: link ?? '' },
    });
    return typeof output === 'string' ? { ...outgoing, body: output } : { ...outgoing, payload: output };
  }
}
