// Installs the servers' programs into one folder, once. Nothing else on the machine is changed.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, lstatSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';

// Not in the home folder: under root PostgreSQL runs as another user, who must be able to read it.
export const HOME = process.env.REACH_SERVERS_DIR ?? join(tmpdir(), `agent-reach-servers-${process.getuid()}`);
export const KAFKA_CLASSPATH = join(HOME, 'kafka', '*');
export const PATH = [
  join(HOME, 'conda', 'bin'),
  join(HOME, 'mailpit', 'bin'),
  process.env.PATH,
  join(HOME, 'kcat'),
].join(delimiter);

const CONDA_PACKAGES = ['postgresql=18', 'pgvector', 'valkey-server=9'];

const has = (program) => spawnSync('sh', ['-c', `command -v ${program}`]).status === 0;
const run = (command, args) => execFileSync(command, args, { env: { ...process.env, PATH }, stdio: ['ignore', 2, 2] });

function once(name, what, install) {
  const folder = join(HOME, name);
  const done = `${folder}.installed`;
  if (existsSync(done)) return;
  console.error(`Installing ${what} into ${folder}`);
  rmSync(folder, { recursive: true, force: true });
  install(folder);
  writeFileSync(done, '');
}

function fromCondaForge(folder, packages) {
  if (!has('micromamba'))
    throw new Error(
      'This needs micromamba (https://mamba.readthedocs.io). With Docker, use deploy/compose.yaml instead.',
    );
  run('micromamba', ['create', '--quiet', '--yes', '--prefix', folder, '--channel', 'conda-forge', ...packages]);
}

/** conda-forge has no kcat, so Debian's packages are unpacked, without root. */
function unpackKcat(folder) {
  for (const part of ['lists', 'archives']) mkdirSync(join(folder, part, 'partial'), { recursive: true });
  const settings = [`Dir::State::Lists=${folder}/lists`, `Dir::Cache=${folder}`, 'Debug::NoLocking=1'];
  const apt = (...args) => run('apt-get', ['-qq', ...settings.flatMap((setting) => ['-o', setting]), ...args]);
  apt('update');
  apt('install', '--download-only', '--no-install-recommends', '--yes', 'kcat');
  for (const file of readdirSync(join(folder, 'archives')).filter((name) => name.endsWith('.deb'))) {
    run('dpkg', ['-x', join(folder, 'archives', file), folder]);
  }
  const launcher =
    '#!/bin/sh\nhere=$(dirname "$0")\nLD_LIBRARY_PATH=$(echo "$here"/usr/lib/*-linux-*) exec "$here/usr/bin/kcat" "$@"\n';
  writeFileSync(join(folder, 'kcat'), launcher, { mode: 0o755 });
}

function claimHome() {
  mkdirSync(HOME, { recursive: true });
  if (lstatSync(HOME).uid !== process.getuid())
    throw new Error(`${HOME} belongs to another user. Set REACH_SERVERS_DIR.`);
}

export function installPrograms() {
  claimHome();
  once('conda', 'PostgreSQL, pgvector and Valkey', (folder) =>
    fromCondaForge(folder, [...CONDA_PACKAGES, ...(has('mvn') ? [] : ['openjdk=21', 'maven'])]),
  );
  once('mailpit', 'Mailpit', (folder) => fromCondaForge(folder, ['mailpit=1']));
  once('kafka', 'Apache Kafka', (folder) => {
    run('mvn', [
      '-q',
      '-B',
      '-f',
      join(import.meta.dirname, 'pom.xml'),
      'dependency:copy-dependencies',
      `-DoutputDirectory=${folder}`,
    ]);
  });
  if (!has('kcat') && has('apt-get')) once('kcat', 'kcat', unpackKcat);
}

/** Python with PyTorch, for the small model of `npm run test:models`. Returns the program's path. */
export function installPython() {
  claimHome();
  once('small-model', 'PyTorch and Transformers', (folder) => fromCondaForge(folder, ['pytorch-cpu', 'transformers']));
  return join(HOME, 'small-model', 'bin', 'python');
}
