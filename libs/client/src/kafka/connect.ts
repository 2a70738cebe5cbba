import type { AnyTools, ToolTypes } from '../types.ts';
import type { KafkaClient, KafkaOptions } from './kafka-client.ts';

/** Loads kafkajs only now, so that users of HTTP don't pay for it. */
export async function connectKafka<Tools extends ToolTypes<Tools> = AnyTools>(
  options: KafkaOptions,
): Promise<KafkaClient<Tools>> {
  const [{ default: kafkajs }, { KafkaClient }] = await Promise.all([
    import('kafkajs'),
    import('./kafka-client.ts'),
    import('@reach/bus/kafkajs-fixes'),
  ]);
  const { brokers, ssl, sasl, clientId, logLevel = kafkajs.logLevel.WARN } = options;
  const kafka = new kafkajs.Kafka({ brokers, ssl, sasl, clientId, logLevel, connectionTimeout: 10_000 });
  // A request that is written twice has one id, so kafkajs's fragile idempotent mode isn't needed.
  const producer = kafka.producer({
    allowAutoTopicCreation: false,
    createPartitioner: kafkajs.Partitioners.DefaultPartitioner,
  });
  await producer.connect();
  return new KafkaClient<Tools>(kafka, producer, options);
}
