import type { KafkaSettings } from '@reach/bus';
import { parseNetwork } from '@reach/catalog';
import { readFileSync } from 'node:fs';
import { z } from 'zod';

const required = (what: string) => z.string(`must be set to ${what}`);
const list = (text: string) =>
  text
    .split(',')
    .map((item) => item.trim())
    .filter(Boolean);

/** Applies a function that throws on bad input, and reports that as the variable's mistake. */
const through = <T>(convert: (text: string) => T) =>
  z.string().transform((text, context) => {
    try {
      return convert(text);
    } catch (error) {
      context.addIssue((error as Error).message);
      return z.NEVER;
    }
  });
const fileContent = through((path) => readFileSync(path, 'utf8')).optional();

export const TopicPrefix = z.string().regex(/^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$/, 'must be letters, digits, _ and -');

const KafkaEnvironment = z
  .object({
    REACH_KAFKA_BROKERS: required('host:port, or several with commas').transform(list),
    REACH_TOPIC_PREFIX: TopicPrefix.default('reach'),
    REACH_KAFKA_PARTITIONS: z.coerce.number().int().min(1).max(1000).default(6),
    REACH_KAFKA_TLS: z.stringbool().optional(),
    REACH_KAFKA_CA_FILE: fileContent,
    REACH_KAFKA_CERT_FILE: fileContent,
    REACH_KAFKA_KEY_FILE: fileContent,
    REACH_KAFKA_SASL_MECHANISM: z
      .string()
      .toLowerCase()
      .pipe(z.enum(['plain', 'scram-sha-256', 'scram-sha-512']))
      .default('scram-sha-512'),
    REACH_KAFKA_USERNAME: z.string().optional(),
    REACH_KAFKA_PASSWORD: z.string().optional(),
  })
  .refine((env) => !env.REACH_KAFKA_USERNAME === !env.REACH_KAFKA_PASSWORD, {
    path: ['REACH_KAFKA_PASSWORD'],
    message: 'must be set together with REACH_KAFKA_USERNAME',
  });

const Environment = KafkaEnvironment.safeExtend({
  REACH_DATABASE_URL: required('a postgres:// URL').regex(/^postgres(ql)?:\/\//, 'must be a postgres:// URL'),
  REACH_REDIS_URL: required('a redis:// URL').regex(/^rediss?:\/\//, 'must be a redis:// or rediss:// URL'),
  REACH_KEY_FILE: z.string().optional(),
  REACH_SECRETS_DIR: z.string().optional(),
  REACH_PUBLIC_URL: z.url({ protocol: /^https?$/ }).optional(),
  REACH_ALLOWED_NETWORKS: through((text) => list(text).filter(parseNetwork)).default([]),
});

/** An empty variable counts as unset. */
function read<Variables>(schema: z.ZodType<Variables>, environment: NodeJS.ProcessEnv): Variables {
  const parsed = schema.safeParse(Object.fromEntries(Object.entries(environment).filter(([, value]) => value)));
  if (parsed.success) return parsed.data;
  throw new Error(parsed.error.issues.map(({ path, message }) => `${path.join()}: ${message}`).join('\n'));
}

function kafkaSettingsIn(env: z.output<typeof KafkaEnvironment>) {
  const { REACH_KAFKA_CA_FILE: ca, REACH_KAFKA_CERT_FILE: cert, REACH_KAFKA_KEY_FILE: key } = env;
  const { REACH_KAFKA_USERNAME: username, REACH_KAFKA_PASSWORD: password, REACH_KAFKA_SASL_MECHANISM: mechanism } = env;
  const kafka: KafkaSettings = {
    brokers: env.REACH_KAFKA_BROKERS,
    partitions: env.REACH_KAFKA_PARTITIONS,
    ssl: (env.REACH_KAFKA_TLS ?? Boolean(ca ?? cert)) && { ca, cert, key },
    sasl: username ? ({ mechanism, username, password } as KafkaSettings['sasl']) : undefined,
  };
  return { kafka, prefix: env.REACH_TOPIC_PREFIX };
}

/** For commands that use Kafka alone. */
export const readKafkaSettings = (environment: NodeJS.ProcessEnv) =>
  kafkaSettingsIn(read(KafkaEnvironment, environment));

export type Settings = ReturnType<typeof readSettings>;

/** What `reach serve` takes from its environment. */
export function readSettings(environment: NodeJS.ProcessEnv) {
  const env = read(Environment, environment);
  return {
    ...kafkaSettingsIn(env),
    databaseUrl: env.REACH_DATABASE_URL,
    redisUrl: env.REACH_REDIS_URL,
    keyFile: env.REACH_KEY_FILE,
    secrets: env.REACH_SECRETS_DIR,
    publicUrl: env.REACH_PUBLIC_URL?.replace(/\/$/, ''),
    allowedNetworks: env.REACH_ALLOWED_NETWORKS,
  };
}
