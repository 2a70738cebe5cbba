import { prototypeOf } from './kafkajs-modules.ts';

interface RequestQueue {
  pending: unknown[];
  inflight: Map<number, unknown>;
  throttledUntil: number;
  fulfillRequest: (this: RequestQueue, response: unknown) => void;
  scheduleCheckPendingRequests: (this: RequestQueue) => void;
}

const requestQueue = prototypeOf<RequestQueue>('network/requestQueue');

// Each used connection re-arms a negative timeout forever, some 900 times a second.
const schedule = requestQueue.scheduleCheckPendingRequests;
requestQueue.scheduleCheckPendingRequests = function () {
  if (this.pending.length || this.throttledUntil > Date.now()) schedule.call(this);
};

// A long-lived Map would keep each request's bytes until a full collection, as BusyMap explains.
const fulfill = requestQueue.fulfillRequest;
requestQueue.fulfillRequest = function (response) {
  fulfill.call(this, response);
  this.inflight = new Map(this.inflight);
};
