// Installs Jaeger, Prometheus and promtool beside the other servers, once, unless they are on the PATH.
import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { claimHome, has, HOME, once, unpackDebian } from '../../deploy/local/programs.js';

// This release's cmd/jaeger is Jaeger 2, an OpenTelemetry collector, so it can run deploy/otel-collector.yaml too.
const JAEGER = { command: 'github.com/jaegertracing/jaeger/cmd/jaeger', version: 'v1.75.0' };

export const TOOLS_PATH = [join(HOME, 'jaeger'), join(HOME, 'prometheus', 'usr', 'bin'), process.env.PATH].join(':');

function buildJaeger(cwd) {
  if (!has('go')) throw new Error('This needs Go to build Jaeger, or Jaeger 2 on the PATH as `jaeger`.');
  mkdirSync(cwd);
  const go = (...args) =>
    execFileSync('go', args, { cwd, env: { ...process.env, CGO_ENABLED: '0' }, stdio: 'inherit' });
  go('mod', 'init', 'tools');
  go('get', '-tool', `${JAEGER.command}@${JAEGER.version}`);
  // Unoptimised, because the build takes far longer than the test.
  go('build', '-gcflags=all=-N -l', '-ldflags=-s -w', '-o', 'jaeger', JAEGER.command);
}

function unpackPrometheus(folder) {
  if (!has('apt-get')) throw new Error('This needs apt-get, or `prometheus` and `promtool` on the PATH.');
  unpackDebian(folder, 'prometheus');
}

if (import.meta.main) {
  claimHome();
  if (!has('promtool') || !has('prometheus')) once('prometheus', 'Prometheus', unpackPrometheus);
  if (!has('jaeger')) once('jaeger', 'Jaeger', buildJaeger);
}
