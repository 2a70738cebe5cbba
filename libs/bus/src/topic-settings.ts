import { DAY_MS, HOUR_MS, MIB, TOPIC_RETENTION_DAYS } from '@reach/contracts';
import { Unavailable } from '@reach/runtime';

/** A topic's Kafka configuration, whoever creates it. */
export function topicSettings(topic: string): Record<string, string | number> {
  const isRequests = /^[^.]+\.[^.]+\.requests$/.test(topic);
  return {
    'retention.ms': topic.endsWith('-internal.replies') ? HOUR_MS : TOPIC_RETENTION_DAYS * DAY_MS,
    // Above the request limit, so that an oversized request gets a dead letter that explains it.
    'max.message.bytes': isRequests ? 2 * MIB : 16 * MIB,
    // Token expiry is judged against a time that the producer can't choose.
    ...(isRequests && { 'message.timestamp.type': 'LogAppendTime' }),
  };
}

/** Work that needs the topic waits until an operator has made it. */
export class MissingTopic extends Unavailable {
  constructor(topic: string) {
    super(`The topic ${topic}`, new Error('this Kafka user can neither see nor create it; see `reach strimzi`'));
  }
}
