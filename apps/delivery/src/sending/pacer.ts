import { Injectable } from '@nestjs/common';
import { type ChannelSettings, SECOND_MS } from '@reach/contracts';
import { bucket, Counters } from '@reach/counters';
import { Lifecycle, type Release, Slots } from '@reach/runtime';
import { channelFor } from '../channels/channels.ts';
import { isUrgent, type Message, type Stop } from '../messages/message.ts';

export interface Postponement {
  waitMs: number;
  /** The wait ends at a turn that is kept for the message. */
  booked: boolean;
}

const SENDS_AT_ONCE = 32;
const MAX_WAITING = 500;
const WAIT_FOR_SLOT_MS = 5 * SECOND_MS;
/** How far ahead each lane may take the channel's next turn. Urgent messages reach further, so they get it first. */
const REACH_MS = { urgent: 5 * SECOND_MS, ordinary: SECOND_MS };

/** Keeps to each channel's rate and to a number of sends at once. Urgent messages have a queue of their own. */
@Injectable()
export class Pacer {
  private readonly slots = new Map<string, Slots>();

  constructor(
    private readonly counters: Counters,
    private readonly lifecycle: Lifecycle,
  ) {}

  async admit(message: Message, stop: Stop, settings: ChannelSettings): Promise<Release | Postponement> {
    const lane = isUrgent(message) ? 'urgent' : 'ordinary';
    const channel = `delivery/${message.tenant}/${stop.channel}`;
    const postponement = await this.keepToRate(channel, lane, stop, settings);
    if (postponement) return postponement;
    const slots = this.slots.getOrInsertComputed(`${channel}/${lane}`, () => new Slots(SENDS_AT_ONCE, this.lifecycle));
    const slot = await slots.take(Date.now() + WAIT_FOR_SLOT_MS, MAX_WAITING);
    return typeof slot === 'function' ? slot : { waitMs: SECOND_MS + Math.random() * WAIT_FOR_SLOT_MS, booked: false };
  }

  /** A backlog books its turns in its lane once, instead of asking for the channel's next one again and again. */
  private async keepToRate(channel: string, lane: keyof typeof REACH_MS, stop: Stop, settings: ChannelSettings) {
    const rate: ReturnType<typeof channelFor>['rate'] = settings.rate_limit ?? channelFor(settings).rate;
    if (!rate) return undefined;
    const key = rate.perReceiver ? `${channel}/${stop.person}` : channel;
    const book = () => this.counters.take([bucket(`${lane}/${key}`, rate, Number.MAX_SAFE_INTEGER)]);
    const queued = stop.booked ? undefined : await book();
    if (queued?.waitMs) return { waitMs: queued.waitMs, booked: true };
    const { exceeded, waitMs } = await this.counters.take([bucket(key, rate, REACH_MS[lane])]);
    if (exceeded !== undefined)
      return { waitMs: Math.max(waitMs - REACH_MS[lane], (await book()).waitMs), booked: true };
    if (waitMs) await this.lifecycle.sleep(waitMs);
    return undefined;
  }
}
