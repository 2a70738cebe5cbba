// How each server is set up and started: on loopback, with its data in one folder.
import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { chownSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { KAFKA_CLASSPATH, PATH } from './programs.js';

export const HOST = '127.0.0.1';
const NOBODY = 65_534;
const env = { ...process.env, PATH };
const run = (command, args, options) => execFileSync(command, args, { env, stdio: 'pipe', ...options });

function postgres(folder, ports) {
  const data = join(folder, 'postgres');
  // PostgreSQL refuses to run as root.
  const user = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY, cwd: '/' } : {};
  if (!existsSync(data)) {
    mkdirSync(data);
    if (user.uid) chownSync(data, NOBODY, NOBODY);
    run('initdb', ['-D', data, '-U', 'reach', '-A', 'trust', '-E', 'UTF8', '--locale=C', '--no-sync'], user);
  }
  const settings = [
    `listen_addresses=${HOST}`,
    `port=${ports.postgres}`,
    'unix_socket_directories=',
    'max_connections=300',
    'shared_buffers=512MB',
    'max_wal_size=4GB',
  ];
  return {
    command: ['postgres', '-D', data, ...settings.flatMap((setting) => ['-c', setting])],
    options: user,
    stopSignal: 'SIGINT',
    readyLine: 'ready to accept connections',
    variables: { REACH_DATABASE_URL: `postgres://reach@${HOST}:${ports.postgres}/postgres` },
  };
}

function valkey(folder, ports) {
  return {
    command: ['valkey-server', '--bind', HOST, '--port', `${ports.valkey}`, '--dir', folder, '--save', ''],
    readyLine: 'Ready to accept connections',
    variables: { REACH_REDIS_URL: `redis://${HOST}:${ports.valkey}` },
  };
}

/** One KRaft node. A second listener takes TLS and SASL, with a certificate and a password made for this folder. */
function kafka(folder, ports, moreSettings = {}) {
  const [config, certificate, key, keystore, passwordFile] = [
    'kafka.properties',
    'cert.pem',
    'key.pem',
    'keystore.pem',
    'password',
  ].map((name) => join(folder, name));
  const java = (...args) => ['java', '-Xmx768m', '-XX:+UseParallelGC', '-cp', KAFKA_CLASSPATH, ...args];
  const listeners = `PLAINTEXT://${HOST}:${ports.kafka},SASL_SSL://${HOST}:${ports.kafkaSecure}`;
  const settings = {
    'process.roles': 'broker,controller',
    'node.id': 1,
    'controller.quorum.voters': `1@${HOST}:${ports.kafkaController}`,
    'controller.listener.names': 'CONTROLLER',
    listeners: `${listeners},CONTROLLER://${HOST}:${ports.kafkaController}`,
    'advertised.listeners': listeners,
    'listener.security.protocol.map': 'PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,CONTROLLER:PLAINTEXT',
    'sasl.enabled.mechanisms': 'SCRAM-SHA-512',
    'listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config':
      'org.apache.kafka.common.security.scram.ScramLoginModule required;',
    'ssl.keystore.type': 'PEM',
    'ssl.keystore.location': keystore,
    'log.dirs': join(folder, 'kafka'),
    'log.cleaner.dedupe.buffer.size': 16 * 1024 * 1024,
    'auto.create.topics.enable': false,
    'offsets.topic.replication.factor': 1,
    'offsets.topic.num.partitions': 1,
    'group.initial.rebalance.delay.ms': 0,
    'group.coordinator.append.linger.ms': 0,
    ...moreSettings,
  };
  writeFileSync(
    config,
    Object.entries(settings)
      .map(([name, value]) => `${name}=${value}\n`)
      .join(''),
  );
  if (!existsSync(join(folder, 'kafka', 'meta.properties'))) {
    const subject = ['-subj', '/CN=localhost', '-addext', `subjectAltName=IP:${HOST},DNS:localhost`];
    run('openssl', [
      'req',
      '-x509',
      '-newkey',
      'rsa:2048',
      '-nodes',
      '-days',
      '3650',
      ...subject,
      '-keyout',
      key,
      '-out',
      certificate,
    ]);
    writeFileSync(keystore, Buffer.concat([readFileSync(key), readFileSync(certificate)]), { mode: 0o600 });
    const password = randomBytes(12).toString('hex');
    writeFileSync(passwordFile, password, { mode: 0o600 });
    const format = [
      'format',
      '-c',
      config,
      `--cluster-id=${randomBytes(16).toString('base64url')}`,
      '--add-scram',
      `SCRAM-SHA-512=[name=reach,password=${password}]`,
    ];
    const [command, ...args] = java('-XX:TieredStopAtLevel=1', 'kafka.tools.StorageTool', ...format);
    run(command, args);
  }
  return {
    command: java('kafka.Kafka', config),
    readyLine: 'Kafka Server started',
    variables: {
      REACH_KAFKA_BROKERS: `${HOST}:${ports.kafka}`,
      LOCAL_KAFKA_SECURE_BROKER: `${HOST}:${ports.kafkaSecure}`,
      LOCAL_KAFKA_CA_FILE: certificate,
      LOCAL_KAFKA_PASSWORD: readFileSync(passwordFile, 'utf8'),
    },
  };
}

/** Catches mail, and relays none. */
function mailpit(folder, ports) {
  const [web, smtp] = [`${HOST}:${ports.mailpit}`, `${HOST}:${ports.mailpitSmtp}`];
  return {
    command: [
      'mailpit',
      `--listen=${web}`,
      `--smtp=${smtp}`,
      `--database=${join(folder, 'mailpit.db')}`,
      '--disable-version-check',
      '--smtp-disable-rdns',
      '--smtp-auth-accept-any',
      '--smtp-auth-allow-insecure',
      '--enable-chaos',
    ],
    readyLine: 'accessible via',
    variables: { LOCAL_MAILPIT_URL: `http://${web}`, LOCAL_MAILPIT_SMTP_PORT: `${ports.mailpitSmtp}` },
  };
}

export const RECIPES = { kafka, postgres, valkey, mailpit };
