import { topicSettings } from '@reach/bus';
import { hash } from 'node:crypto';
import type { Plan } from './access.rules.ts';

export interface Placement {
  cluster: string;
  namespace: string;
  partitions: number;
  replicas: number;
}

/** Kubernetes takes fewer names than Kafka. One that must be changed gets a hash, so that no two become one. */
export function resourceName(name: string): string {
  const allowed = name
    .toLowerCase()
    .replaceAll('_', '-')
    .replaceAll(/-+(?=\.|$)/g, '');
  return allowed === name ? name : `${allowed}.${hash('sha256', name).slice(0, 10)}`;
}

export function strimziResources({ topics, users }: Plan, placement: Placement): object[] {
  const { cluster, namespace, partitions, replicas } = placement;
  const resource = (kind: string, name: string, spec: object) => ({
    apiVersion: 'kafka.strimzi.io/v1',
    kind,
    metadata: { name: resourceName(name), namespace, labels: { 'strimzi.io/cluster': cluster } },
    spec,
  });
  // A record is acknowledged only once it would survive the loss of a broker, where there are enough to spare one.
  const inSync = { 'min.insync.replicas': replicas > 2 ? 2 : 1 };
  return [
    ...topics.map((topicName) =>
      resource('KafkaTopic', topicName, {
        topicName,
        partitions,
        replicas,
        config: { ...topicSettings(topicName), ...inSync },
      }),
    ),
    ...users.map(({ name, acls }) =>
      resource('KafkaUser', name, {
        authentication: { type: 'scram-sha-512' },
        authorization: { type: 'simple', acls },
      }),
    ),
  ];
}
