import { prototypeOf } from './kafkajs-modules.ts';

interface ConsumerGroup {
  maxWaitTime: number;
  usualWaitTime?: number;
  subscriptionState: { subscriptionStatesByTopic: Record<string, { pauseAll: boolean }> };
  fetch: (this: ConsumerGroup, nodeId: number) => Promise<unknown>;
}

const WAIT_WHILE_PAUSED_MS = 400;

// Long fetches make idling cheap, but a topic that is resumed has to wait out the fetch that left it out.
const prototype = prototypeOf<ConsumerGroup>('consumer/consumerGroup');
const { fetch } = prototype;
prototype.fetch = function (nodeId) {
  const isPaused = Object.values(this.subscriptionState.subscriptionStatesByTopic).some(({ pauseAll }) => pauseAll);
  this.usualWaitTime ??= this.maxWaitTime;
  this.maxWaitTime = Math.min(this.usualWaitTime, isPaused ? WAIT_WHILE_PAUSED_MS : Infinity);
  return fetch.call(this, nodeId);
};
