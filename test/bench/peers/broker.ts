// The one Kafka that lasts through a run, so that its JVM stays warm.
import '../../../libs/bus/src/kafka/patches/kafkajs-fixes.ts';
import kafkajs from 'kafkajs';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { RECIPES } from '../../../deploy/local/recipes.js';
import { until } from '../../support/waiting.ts';

const DELETES_WITHIN_MS = 120_000;
const isInternal = (name: string) => name.startsWith('__');

export async function startBroker(servers) {
  let logs;
  const broker = await servers.start((folder, ports) => {
    logs = join(folder, 'kafka');
    // By default the files of deleted topics go a minute later, in another system's turn.
    return RECIPES.kafka(folder, ports, { 'log.segment.delete.delay.ms': 1000 });
  });
  const brokers = [broker.variables.REACH_KAFKA_BROKERS];
  const partitionsOnDisk = () =>
    readdirSync(logs, { withFileTypes: true }).filter((entry) => entry.isDirectory() && !isInternal(entry.name));

  /** A broker spends CPU on each partition that it has, and 100 tenants leave 2,400. */
  async function empty() {
    const admin = new kafkajs.Kafka({ brokers, logLevel: kafkajs.logLevel.NOTHING }).admin();
    await admin.connect();
    const topics = (await admin.listTopics()).filter((topic) => !isInternal(topic));
    if (topics.length) await admin.deleteTopics({ topics, timeout: DELETES_WITHIN_MS });
    await admin.disconnect();
    await until("the topics' files to go", () => !partitionsOnDisk().length, DELETES_WITHIN_MS);
  }
  return { ...broker, empty };
}
