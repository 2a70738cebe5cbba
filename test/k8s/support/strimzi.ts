// Does to the real broker what Strimzi's topic and user operators would.
import kafkajs from 'kafkajs';
import { createHmac } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { KAFKA_CLASSPATH } from '../../../deploy/local/programs.js';
import { BROKERS } from '../../support/kafka.ts';
import { exec, ROOT } from '../../support/processes.ts';
import { until } from '../../support/waiting.ts';
import { ofKind, outputOf } from './kubectl.ts';

const { AclOperationTypes, AclPermissionTypes, AclResourceTypes, ResourcePatternTypes } = kafkajs;

export const passwordOf = (user: string) =>
  createHmac('sha256', process.env.LOCAL_KAFKA_PASSWORD).update(user).digest('hex');

/** How a user reaches the listener that enforces ACLs. */
export const loginOf = (username: string) => ({
  brokers: [process.env.LOCAL_KAFKA_SECURE_BROKER],
  ssl: { ca: readFileSync(process.env.LOCAL_KAFKA_CA_FILE, 'utf8') },
  sasl: { mechanism: 'scram-sha-512', username, password: passwordOf(username) },
  logLevel: kafkajs.logLevel.NOTHING,
});

const aclsOf = ({ metadata, spec }) =>
  spec.authorization.acls.flatMap(({ resource, operations }) =>
    operations.map((operation) => ({
      resourceType: AclResourceTypes[resource.type.toUpperCase()],
      resourceName: resource.name,
      resourcePatternType: { literal: ResourcePatternTypes.LITERAL, prefix: ResourcePatternTypes.PREFIXED }[
        resource.patternType
      ],
      principal: `User:${metadata.name}`,
      host: '*',
      operation: AclOperationTypes[operation.toUpperCase()],
      permissionType: AclPermissionTypes.ALLOW,
    })),
  );

export async function reconcile(admin, resources) {
  const topics = ofKind(resources, 'KafkaTopic').map(({ spec }) => ({
    topic: spec.topicName,
    numPartitions: spec.partitions,
    replicationFactor: spec.replicas,
    configEntries: Object.entries(spec.config).map(([name, value]) => ({ name, value: `${value}` })),
  }));
  const users = ofKind(resources, 'KafkaUser');
  await admin.createTopics({ topics, waitForLeaders: false });
  await admin.createAcls({ acl: users.flatMap(aclsOf) });
  const logins = users.flatMap(({ metadata: { name } }) => [name, passwordOf(name)]);
  const program = `${ROOT}test/k8s/support/SetPasswords.java`;
  await outputOf(exec('java', ['-XX:TieredStopAtLevel=1', '-cp', KAFKA_CLASSPATH, program, BROKERS, ...logins]));
  await until('the topics to have leaders', () => admin.fetchTopicMetadata({ topics: topics.map((one) => one.topic) }));
}
