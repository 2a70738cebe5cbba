export type { DeadLetter, Progress, Provider, Resolution, Result, ToolFormat } from '@reach/contracts';
export { aiTools, type ToolDefinition } from './ai-tools.ts';
export type { GatewayOptions } from './gateway.client.ts';
export { connectKafka } from './kafka/connect.ts';
export type { PublishedEvent, SeenEvents } from './kafka/events.ts';
export type { KafkaClient, KafkaOptions, SubscribeOptions } from './kafka/kafka-client.ts';
export { ReachClient } from './reach-client.ts';
export {
  type AskOptions,
  type CallOptions,
  RequestError,
  type RequestEvent,
  type ResultOf,
  type Token,
  type TurnOptions,
  type WaitOptions,
} from './types.ts';
