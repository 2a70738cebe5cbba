import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { createServer } from 'node:net';
import { PATH } from './programs.js';

/** A loopback port for each name. */
export async function freePorts(names) {
  const sockets = names.map((name) => [name, createServer().listen(0, '127.0.0.1')]);
  await Promise.all(sockets.map(([, socket]) => once(socket, 'listening')));
  const ports = Object.fromEntries(sockets.map(([name, socket]) => [name, socket.address().port]));
  await Promise.all(sockets.map(([, socket]) => socket[Symbol.asyncDispose]()));
  return ports;
}

/** Starts a recipe's server, with a fresh log. */
export async function launch({ command: [program, ...args], options }, logFile) {
  const output = openSync(logFile, 'w');
  const child = spawn(program, args, {
    env: { ...process.env, PATH },
    detached: true,
    stdio: ['ignore', output, output],
    ...options,
  });
  closeSync(output);
  await once(child, 'spawn');
  return child;
}
