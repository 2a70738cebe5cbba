#!/usr/bin/env node
// Real Apache Kafka, PostgreSQL with pgvector, Valkey and Mailpit, without Docker.
//   servers.js start           on fixed ports, keeping their data; prints the variables to export
//   servers.js stop
//   servers.js run COMMAND…    on free ports with empty data, for as long as the command runs
//   servers.js run --kubernetes COMMAND…    the same with a Kubernetes API server, and a broker that enforces ACLs
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { KUBERNETES_PORTS, KUBERNETES_RECIPES } from './kubernetes.js';
import { freePorts, launch } from './launch.js';
import { HOME, installKubernetes, installPrograms, PATH } from './programs.js';
import { RECIPES } from './recipes.js';

const FIXED_PORTS = {
  kafka: 19_092,
  kafkaController: 19_093,
  kafkaSecure: 19_094,
  postgres: 15_432,
  valkey: 16_379,
  mailpit: 18_025,
  mailpitSmtp: 11_025,
};
const KEPT_DATA = join(HOME, 'data');
const START_WITHIN_MS = 120_000;

const stateFile = (folder) => join(folder, 'running.json');

/** With the process's start time, so that a reused id is never taken for ours. */
const identify = (pid) => spawnSync('ps', ['-o', 'lstart=', '-p', `${pid}`], { encoding: 'utf8' }).stdout.trim();
const isZombie = (pid) => spawnSync('ps', ['-o', 'stat=', '-p', `${pid}`], { encoding: 'utf8' }).stdout.includes('Z');
const isRunning = ({ pid, since }) => identify(pid) === since && !isZombie(pid);
const serversIn = (folder) =>
  existsSync(stateFile(folder)) ? JSON.parse(readFileSync(stateFile(folder), 'utf8')) : [];

async function start(folder, ports, recipes = RECIPES) {
  const servers = [];
  try {
    for (const [name, recipe] of Object.entries(recipes)) {
      const { command, options, ...rest } = recipe(folder, ports);
      const logFile = join(folder, `${name}.log`);
      const child = await launch({ command, options }, logFile);
      child.unref();
      servers.push({ name, logFile, pid: child.pid, since: identify(child.pid), ...rest });
      writeFileSync(stateFile(folder), JSON.stringify(servers));
    }
    const deadline = Date.now() + START_WITHIN_MS;
    for (const server of servers) {
      const logged = () => readFileSync(server.logFile, 'utf8');
      while (!logged().includes(server.readyLine)) {
        if (!isRunning(server) || Date.now() > deadline)
          throw new Error(`${server.name} did not start:\n${logged().slice(-2000)}`);
        await delay(250);
      }
    }
  } catch (error) {
    await stop(folder);
    throw error;
  }
  return servers;
}

async function stop(folder) {
  const servers = serversIn(folder).filter(isRunning);
  for (const { pid, stopSignal } of servers) process.kill(pid, stopSignal ?? 'SIGTERM');
  const deadline = Date.now() + 30_000;
  while (servers.some(isRunning) && Date.now() < deadline) await delay(100);
  for (const { pid } of servers.filter(isRunning)) process.kill(pid, 'SIGKILL');
  rmSync(stateFile(folder), { force: true });
}

const variablesOf = (servers) => ({
  ...Object.assign({}, ...servers.map(({ variables }) => variables)),
  LOCAL_SERVER_PIDS: servers.map(({ name, pid }) => `${name}:${pid}`).join(),
});

async function startAndKeep() {
  installPrograms();
  mkdirSync(KEPT_DATA, { recursive: true });
  let servers = serversIn(KEPT_DATA).filter(isRunning);
  if (servers.length < Object.keys(RECIPES).length) {
    await stop(KEPT_DATA);
    servers = await start(KEPT_DATA, FIXED_PORTS);
  }
  for (const [name, value] of Object.entries(variablesOf(servers))) console.log(`export ${name}='${value}'`);
}

async function runWithServers(words) {
  const withKubernetes = words[0] === '--kubernetes';
  const [program, ...args] = words.slice(withKubernetes ? 1 : 0);
  installPrograms();
  if (withKubernetes) installKubernetes();
  const folder = mkdtempSync(join(HOME, 'run-'));
  chmodSync(folder, 0o755);
  let child;
  let interrupted = false;
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.on(signal, () => {
      interrupted = true;
      child?.kill(signal);
    });
  }
  try {
    const variables = variablesOf(
      await start(
        folder,
        await freePorts([...Object.keys(FIXED_PORTS), ...KUBERNETES_PORTS]),
        withKubernetes ? KUBERNETES_RECIPES : RECIPES,
      ),
    );
    if (!interrupted) child = spawn(program, args, { stdio: 'inherit', env: { ...process.env, ...variables, PATH } });
    process.exitCode = (child && (await once(child, 'exit'))[0]) ?? 1;
  } finally {
    await stop(folder);
    rmSync(folder, { recursive: true, force: true });
  }
}

const [command, ...rest] = process.argv.slice(2);
try {
  if (command === 'start') await startAndKeep();
  else if (command === 'stop') await stop(KEPT_DATA);
  else if (command === 'run' && rest.length) await runWithServers(rest);
  else throw new Error('Usage: servers.js start | stop | run [--kubernetes] COMMAND…');
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
