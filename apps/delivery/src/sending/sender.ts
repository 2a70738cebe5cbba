import { Injectable } from '@nestjs/common';
import { type Directory, missingAddress } from '@reach/catalog';
import { type ChannelSettings, reachError, type ReachError, SECOND_MS } from '@reach/contracts';
import { Lifecycle } from '@reach/runtime';
import { log, metrics, Trace } from '@reach/telemetry';
import type { Means, Outgoing } from '../channels/channel.ts';
import { channelFor } from '../channels/channels.ts';
import { errorOf } from '../channels/failure.rules.ts';
import type { Message, Stop } from '../messages/message.ts';
import { MessagesStore } from '../messages/messages.store.ts';
import { quietUntil } from '../messages/quiet-hours.rules.ts';
import { claimed, postponed, released, withFailure, withRevocation, withSend } from '../messages/schedule.rules.ts';
import { Envelopes } from './envelopes.ts';
import { Pacer } from './pacer.ts';

/** How long a claim outlasts its send's timeout: the time in which the send must be recorded. */
const LEASE_MARGIN_MS = 7 * SECOND_MS;

const GONE = reachError('not_found', 'The channel, or the address on it, is no longer in channels.yaml.');

interface Exchange<Answer> {
  talk: (outgoing: Outgoing, means: Means) => Promise<Answer>;
  record: (message: Message, ending: { answer: Answer } | { error: ReachError }) => Message;
}

/** Claim, talk to the channel, record. Each method returns the message as saved, or nothing if another changed it. */
@Injectable()
export class Sender {
  constructor(
    private readonly envelopes: Envelopes,
    private readonly lifecycle: Lifecycle,
    private readonly pacer: Pacer,
    private readonly store: MessagesStore,
  ) {}

  async send(message: Message, index: number, directory?: Directory): Promise<Message | undefined> {
    const stop = message.progress.stops[index] as Stop;
    const { failures } = stop;
    const fail = (latest: Message, error: ReachError) =>
      withFailure(latest, index, { error, failures, chance: Math.random() }, Date.now());
    const settings = directory?.channels.get(stop.channel);
    if (!directory || !settings || missingAddress(directory.contacts.get(stop.person) ?? {}, settings)) {
      return this.store.save(message, fail(message, GONE));
    }
    const turn = await this.pacer.admit(message, stop, settings);
    if (typeof turn !== 'function') {
      return this.store.save(message, postponed(message, index, Date.now() + turn.waitMs, turn.booked));
    }
    return this.exchange(message, index, settings, directory, {
      talk: (outgoing, means) => channelFor(settings).send(outgoing, settings, means),
      record: (latest, ending) =>
        'error' in ending ? fail(latest, ending.error) : withSend(latest, index, failures, ending.answer, Date.now()),
    }).finally(turn);
  }

  revoke(message: Message, index: number, directory?: Directory): Promise<Message | undefined> {
    const { channel, reference } = message.progress.stops[index] as Stop;
    const settings = directory?.channels.get(channel);
    if (!directory || !settings || !channelFor(settings).revoke) {
      return this.store.save(message, withRevocation(message, index, undefined, Date.now()));
    }
    const note = message.progress.closed?.note ?? '';
    return this.exchange(message, index, settings, directory, {
      talk: async (outgoing, means) => channelFor(settings).revoke?.({ ...outgoing, note, reference }, settings, means),
      record: (latest, ending) =>
        withRevocation(latest, index, 'error' in ending ? ending.error : undefined, Date.now()),
    });
  }

  private async exchange<Answer>(
    unclaimed: Message,
    index: number,
    settings: ChannelSettings,
    directory: Directory,
    { talk, record }: Exchange<Answer>,
  ): Promise<Message | undefined> {
    const { id, tenant, traceparent, progress } = unclaimed;
    const { person, channel } = progress.stops[index] as Stop;
    const now = Date.now();
    const leaseMs = settings.timeout_ms + LEASE_MARGIN_MS;
    const isQuiet = quietUntil(directory, person, now) !== undefined;
    const message = await this.store.save(unclaimed, claimed(unclaimed, index, now, leaseMs, isQuiet));
    // If the claim took too long to commit, the send could outlast it and meet another replica's.
    if (!message || Date.now() - now > LEASE_MARGIN_MS / 2) return message;

    const ending = await Trace.start(`deliver ${settings.type}`, traceparent, 'client')
      .set({ 'reach.tenant': tenant, 'reach.channel': channel, 'reach.notification': id })
      .around(async (trace) => {
        const outgoing = await this.envelopes.outgoing(
          message,
          message.progress.stops[index] as Stop,
          settings,
          directory,
        );
        return talk(outgoing, this.envelopes.means(tenant, settings.timeout_ms, trace));
      })
      .then(
        (answer) => ({ answer }),
        (thrown: Error) => {
          log.warn({ tenant, channel, notification: id, reason: thrown.message, cause: thrown.cause }, 'a send failed');
          return { error: errorOf(thrown) };
        },
      );
    metrics.deliveries.record({ tenant, channel, outcome: 'error' in ending ? 'failed' : 'ok' });
    return this.lifecycle.persist(() => this.store.change(id, (latest) => record(released(latest), ending), message));
  }
}
