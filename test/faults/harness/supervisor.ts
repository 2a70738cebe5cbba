import { setTimeout as delay } from 'node:timers/promises';
import { until } from '../../support/waiting.ts';

const PROBE_EVERY_MS = 2000;

/** Keeps the processes running, as Kubernetes would. Having to step in is an incident. */
export function supervise(processes, onIncident: (text: string) => void) {
  const takenDown = new Set();

  /** A process exits at its start while one of its servers is away. */
  const start = (one) =>
    until(
      `${one.name} to start`,
      () =>
        one.start().then(
          () => true,
          (error) => delay(1000).then(() => Promise.reject(error)),
        ),
      180_000,
    );

  /** Ends the process, and starts it again after `meanwhile`. */
  async function restart(one, signal: string, meanwhile = async () => {}) {
    takenDown.add(one);
    const code = await one.kill(signal);
    if (signal === 'SIGTERM' && code !== 0) onIncident(`${one.name} did not stop gracefully (exit code ${code})`);
    await meanwhile();
    await start(one);
    takenDown.delete(one);
  }

  async function probe(one) {
    const health = await fetch(`${one.url}/healthz`, { signal: AbortSignal.timeout(1000) }).catch(() => undefined);
    const text = await health?.text().catch(() => '');
    if (takenDown.has(one) || (one.running && health?.status !== 503)) return;
    onIncident(one.running ? `${one.name} failed its liveness probe: ${text}` : `${one.name} exited by itself`);
    await restart(one, 'SIGKILL');
  }

  setInterval(() => processes.forEach((one) => takenDown.has(one) || void probe(one)), PROBE_EVERY_MS);
  process.on('exit', () => processes.forEach((one) => one.signal('SIGKILL')));
  return { restart };
}
