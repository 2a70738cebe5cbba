// Installs the servers' programs into one folder, once. Nothing else on the machine is changed.
import { execFileSync, spawnSync } from 'node:child_process';
import { copyFileSync, existsSync, lstatSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';

// Not in the home folder: under root PostgreSQL runs as another user, who must be able to read it.
export const HOME = process.env.REACH_SERVERS_DIR ?? join(tmpdir(), `agent-reach-servers-${process.getuid()}`);
export const KAFKA_CLASSPATH = join(HOME, 'kafka', '*');
export const CRD_FOLDERS = [join(HOME, 'strimzi', 'crds'), join(HOME, 'keda', 'crds')];
export const PATH = [
  join(HOME, 'conda', 'bin'),
  join(HOME, 'mailpit', 'bin'),
  join(HOME, 'kubernetes', 'bin'),
  process.env.PATH,
  join(HOME, 'kcat'),
].join(delimiter);

const CONDA_PACKAGES = ['postgresql=18', 'pgvector', 'valkey-server=9'];
const KEDA_MODULE = 'github.com/kedacore/keda/v2@v2.20.1';

export const has = (program) => spawnSync('sh', ['-c', `command -v ${program}`]).status === 0;
const run = (command, args) => execFileSync(command, args, { env: { ...process.env, PATH }, stdio: ['ignore', 2, 2] });

export function once(name, what, install) {
  const folder = join(HOME, name);
  const done = `${folder}.installed`;
  if (existsSync(done)) return;
  console.error(`Installing ${what} into ${folder}`);
  rmSync(folder, { recursive: true, force: true });
  install(folder);
  writeFileSync(done, '');
}

export function fromCondaForge(folder, packages) {
  if (!has('micromamba'))
    throw new Error(
      'This needs micromamba (https://mamba.readthedocs.io). With Docker, use deploy/compose.yaml instead.',
    );
  run('micromamba', ['create', '--quiet', '--yes', '--prefix', folder, '--channel', 'conda-forge', ...packages]);
}

function fromMaven(folder, pom) {
  const path = join(import.meta.dirname, pom);
  run('mvn', ['-q', '-B', '-f', path, 'dependency:copy-dependencies', `-DoutputDirectory=${folder}`]);
}

/** Strimzi publishes no package of its CRDs, so they are made as its own build makes them. */
function generateStrimziCrds(folder) {
  fromCondaForge(folder, ['openjdk=25']);
  fromMaven(join(folder, 'jars'), 'strimzi.pom.xml');
  mkdirSync(join(folder, 'crds'));
  const kinds = ['kafka.Kafka', 'nodepool.KafkaNodePool', 'topic.KafkaTopic', 'user.KafkaUser'];
  const options = '--yaml --target-kube 1.16+ --crd-api-version v1 --api-versions v1 --storage-version v1';
  run(join(folder, 'bin', 'java'), [
    '-cp',
    join(folder, 'jars', '*'),
    'io.strimzi.crdgenerator.CrdGenerator',
    ...options.split(' '),
    ...kinds.map((kind) => `io.strimzi.api.kafka.model.${kind}=${join(folder, 'crds', kind)}.yaml`),
  ]);
}

/** KEDA's are in its Go module. */
function copyKedaCrds(folder) {
  if (!has('go')) fromCondaForge(folder, ['go-nocgo']);
  mkdirSync(join(folder, 'crds'), { recursive: true });
  const go = has('go') ? 'go' : join(folder, 'bin', 'go');
  const { Dir } = JSON.parse(execFileSync(go, ['mod', 'download', '-json', KEDA_MODULE], { cwd: folder }));
  for (const file of ['keda.sh_scaledobjects.yaml', 'keda.sh_triggerauthentications.yaml'])
    copyFileSync(join(Dir, 'config', 'crd', 'bases', file), join(folder, 'crds', file));
}

/** For what conda-forge lacks: a Debian package and those that it needs, unpacked without root. */
export function unpackDebian(folder, packageName) {
  for (const part of ['lists', 'archives']) mkdirSync(join(folder, part, 'partial'), { recursive: true });
  const settings = [`Dir::State::Lists=${folder}/lists`, `Dir::Cache=${folder}`, 'Debug::NoLocking=1'];
  const apt = (...args) => run('apt-get', ['-qq', ...settings.flatMap((setting) => ['-o', setting]), ...args]);
  apt('update');
  apt('install', '--download-only', '--no-install-recommends', '--yes', packageName);
  for (const file of readdirSync(join(folder, 'archives')).filter((name) => name.endsWith('.deb'))) {
    run('dpkg', ['-x', join(folder, 'archives', file), folder]);
  }
}

function unpackKcat(folder) {
  unpackDebian(folder, 'kcat');
  const launcher =
    '#!/bin/sh\nhere=$(dirname "$0")\nLD_LIBRARY_PATH=$(echo "$here"/usr/lib/*-linux-*) exec "$here/usr/bin/kcat" "$@"\n';
  writeFileSync(join(folder, 'kcat'), launcher, { mode: 0o755 });
}

export function claimHome() {
  mkdirSync(HOME, { recursive: true });
  if (lstatSync(HOME).uid !== process.getuid())
    throw new Error(`${HOME} belongs to another user. Set REACH_SERVERS_DIR.`);
}

export function installPrograms() {
  claimHome();
  once('conda', 'PostgreSQL, pgvector and Valkey', (folder) =>
    fromCondaForge(folder, [...CONDA_PACKAGES, ...(has('mvn') ? [] : ['openjdk=25', 'maven'])]),
  );
  once('mailpit', 'Mailpit', (folder) => fromCondaForge(folder, ['mailpit=1']));
  once('kafka', 'Apache Kafka', (folder) => fromMaven(folder, 'pom.xml'));
  if (!has('kcat') && has('apt-get')) once('kcat', 'kcat', unpackKcat);
}

/** What `npm run test:k8s` needs besides. */
export function installKubernetes() {
  once('kubernetes', "Kubernetes' API server, kubectl and etcd", (folder) =>
    fromCondaForge(folder, ['kubernetes-server=1.34', 'kubernetes-client=1.34', 'etcd']),
  );
  once('strimzi', "Strimzi's schemas", generateStrimziCrds);
  once('keda', "KEDA's schemas", copyKedaCrds);
}

/** Python with PyTorch, for the small model of `npm run test:models`. Returns the program's path. */
export function installPython() {
  claimHome();
  once('small-model', 'PyTorch and Transformers', (folder) => fromCondaForge(folder, ['pytorch-cpu', 'transformers']));
  return join(HOME, 'small-model', 'bin', 'python');
}
