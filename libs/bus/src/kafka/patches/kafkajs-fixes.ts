import kafkajs from 'kafkajs';
import { CODECS } from './codecs.ts';
import { prototypeOf } from './kafkajs-modules.ts';

/** kafkajs knows only gzip, and stops for good at a batch in any other codec. */
function addCodecs(): void {
  for (const [name, { pack, unpack }] of Object.entries(CODECS)) {
    kafkajs.CompressionCodecs[kafkajs.CompressionTypes[name as keyof typeof CODECS]] = () => ({
      compress: async (encoder: { buffer: Buffer }) => pack(encoder.buffer),
      decompress: async (bytes: Buffer) => unpack(bytes),
    });
  }
}

interface RequestQueue {
  pending: unknown[];
  inflight: Map<number, unknown>;
  throttledUntil: number;
  fulfillRequest: (this: RequestQueue, response: unknown) => void;
  scheduleCheckPendingRequests: (this: RequestQueue) => void;
}

const requestQueue = prototypeOf<RequestQueue>('network/requestQueue');

/** Each used connection re-arms a negative timeout forever, some 900 times a second. */
function stopTimerSpin(): void {
  const schedule = requestQueue.scheduleCheckPendingRequests;
  requestQueue.scheduleCheckPendingRequests = function () {
    if (this.pending.length || this.throttledUntil > Date.now()) schedule.call(this);
  };
}

/** A long-lived Map would keep each request's bytes until a full collection, as BusyMap explains. */
function forgetAnsweredRequests(): void {
  const fulfill = requestQueue.fulfillRequest;
  requestQueue.fulfillRequest = function (response) {
    fulfill.call(this, response);
    this.inflight = new Map(this.inflight);
  };
}

interface ConsumerGroup {
  maxWaitTime: number;
  usualWaitTime?: number;
  subscriptionState: { subscriptionStatesByTopic: Record<string, { pauseAll: boolean }> };
  fetch: (this: ConsumerGroup, nodeId: number) => Promise<unknown>;
}

const WAIT_WHILE_PAUSED_MS = 400;

/** Long fetches make idling cheap, but a topic that is resumed has to wait out the fetch that left it out. */
function fetchBrieflyWhilePaused(): void {
  const prototype = prototypeOf<ConsumerGroup>('consumer/consumerGroup');
  const { fetch } = prototype;
  prototype.fetch = function (nodeId) {
    const isPaused = Object.values(this.subscriptionState.subscriptionStatesByTopic).some(({ pauseAll }) => pauseAll);
    this.usualWaitTime ??= this.maxWaitTime;
    this.maxWaitTime = Math.min(this.usualWaitTime, isPaused ? WAIT_WHILE_PAUSED_MS : Infinity);
    return fetch.call(this, nodeId);
  };
}

addCodecs();
stopTimerSpin();
forgetAnsweredRequests();
fetchBrieflyWhilePaused();
