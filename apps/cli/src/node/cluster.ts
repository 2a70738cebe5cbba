import { loadKafka } from '@reach/bus';
import { connectRedis } from '@reach/counters';
import { Database } from '@reach/database';
import { InstallationKey, keyInDatabase } from '@reach/identity';
import { Lifecycle } from '@reach/runtime';
import { type Node, type NodeOptions, startNode } from './node.ts';
import { hostOf } from './own-servers.ts';
import { SCHEMAS } from './services.ts';
import type { Settings } from './settings.ts';

const naming = (variable: string) => (error: NodeJS.ErrnoException) => {
  throw new Error(`Can't use ${variable}: ${error.message || error.code}`, { cause: error });
};

export const openDatabase = (url: string): Promise<Database> =>
  Database.open(url, SCHEMAS).catch(naming('REACH_DATABASE_URL'));

export const sharedKey = (database: Database, keyFile: string | undefined): Promise<InstallationKey> =>
  keyFile ? InstallationKey.fromFile(keyFile).catch(naming('REACH_KEY_FILE')) : keyInDatabase(database);

/** Some of the services, on Kafka, PostgreSQL and Redis. */
export async function startClusterNode(
  settings: Settings,
  options: Pick<NodeOptions, 'services' | 'host' | 'port' | 'workspace' | 'environment'>,
): Promise<Node> {
  const { prefix, publicUrl, allowedNetworks, secrets } = settings;
  const lifecycle = new Lifecycle();
  const broker = new (await loadKafka()).KafkaBroker(settings.kafka, lifecycle);
  const [database, redis] = await Promise.all([
    openDatabase(settings.databaseUrl),
    connectRedis(settings.redisUrl, prefix),
    broker.connect().catch(naming('REACH_KAFKA_BROKERS')),
  ]);
  return startNode(
    {
      lifecycle,
      database,
      key: await sharedKey(database, settings.keyFile),
      counters: redis.counters,
      scratch: redis.scratch,
      signals: redis.signals,
      broker,
      hosts: async () => [
        ...hostOf(settings.databaseUrl, 5432),
        ...hostOf(settings.redisUrl, 6379),
        ...settings.kafka.brokers.flatMap((address) => hostOf(address, 9092)),
        ...(await broker.advertisedHosts()),
      ],
      async close() {
        redis.close();
        await database.close();
      },
    },
    { ...options, prefix, publicUrl, allowedNetworks, secrets },
  );
}
