import { setTimeout as delay } from 'node:timers/promises';
import { until } from '../../support/waiting.ts';
import { emptyRecord, now } from './record.ts';

const TICK_MS = 20;
const MAX_REQUESTS = 2_000_000;

/** Sends requests at a set rate, and plays the people who decide approvals. */
export function trafficOf(callers) {
  const unanswered = new Map();
  const undelivered = new Set();
  const underWay = new Set();
  const decided = new Set();

  function track(work) {
    const tracked = work
      .catch((error) => self.record.incidents.push(`A caller gave up: ${error.message} ${error.cause?.message ?? ''}`))
      .finally(() => underWay.delete(tracked));
    underWay.add(tracked);
  }

  const self = {
    record: emptyRecord(),
    unanswered,
    lastTakenAt: 0,
    startRecord: () => (self.record = emptyRecord()),

    send(requests) {
      for (const request of requests) {
        request.sentAt = now();
        self.record.requests.push(request);
        unanswered.set(`${request.tenant}:${request.id}`, request);
        if (request.againInMs !== undefined) track(delay(request.againInMs).then(() => callers.send([request])));
      }
      track(callers.send(requests).then(() => (self.lastTakenAt = now())));
    },

    /** Goes on until `isOver` says so. While `mostOpen` requests have no result, the callers wait. */
    async flow(makeRequest, perSecond: number, isOver: (sent: number) => boolean, mostOpen = Infinity) {
      const from = now();
      for (let [sent, turns] = [0, 0]; sent < MAX_REQUESTS && !isOver(sent); await delay(TICK_MS)) {
        const due = Math.floor(((now() - from) * perSecond) / 1000) - turns;
        const count = Math.max(0, Math.min(due, mostOpen - unanswered.size));
        self.send(Array.from({ length: count }, makeRequest));
        turns += due;
        sent += count;
      }
    },

    hear(event) {
      self.record.events.push(event);
      const { type, data } = JSON.parse(event.bytes);
      const name = `${event.tenant}:${data.request_id}`;
      const request = unanswered.get(name);
      if (!request) return;
      if (type === 'reach.result') {
        unanswered.delete(name);
        if (request.kind === 'notify' && data.status === 'succeeded') undelivered.add(request.ref);
      } else if (data.approval_id && request.verdicts && !decided.has(name)) {
        decided.add(name);
        // For one that expires, the verdicts race its end.
        const pauseMs = request.kind === 'expiring' ? Date.parse(data.approval.expires_at) - now() - 15 : 0;
        for (const verdict of request.verdicts)
          track(
            delay(Math.max(0, pauseMs)).then(() => callers.decide(self.record, request, data.approval_id, verdict)),
          );
      }
    },

    /** Waits for the results of what has been sent so far. Giving up is no error, because the checker names what is missing. */
    async caughtUp(withinMs = 240_000) {
      const upTo = now();
      const isDone = () => !(unanswered.values().next().value?.sentAt <= upTo);
      await until('the results', isDone, withinMs).catch(() => {});
    },

    /** For after the last request: waits for its result, for every caller, and for the notifications. */
    async settled() {
      await self.caughtUp();
      while (underWay.size) await Promise.all(underWay);
      let seen = 0;
      const areDelivered = () => {
        const { arrivals } = self.record;
        for (; seen < arrivals.length; seen++) undelivered.delete(arrivals[seen].ref);
        return !undelivered.size;
      };
      await until('the notifications', areDelivered, 90_000).catch(() => {});
    },
  };
  return self;
}
