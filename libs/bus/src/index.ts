export * from './broker.ts';
export * from './bus.ts';
export { NoAnswer } from './open-questions.ts';
export * from './seal.ts';
export { topicSettings } from './topic-settings.ts';
export type { StoredRecord, TopicReader } from './kafka/topic-reader.ts';
export { On } from './transport.ts';
export type { KafkaBroker, KafkaSettings } from './kafka/kafka-broker.ts';

/** Loaded on demand, so that `reach dev` starts without kafkajs. */
export const loadKafka = () => import('./kafka/kafka-broker.ts');
