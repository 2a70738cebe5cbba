import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';
import type * as Prometheus from 'prom-client';
import { log } from './log.ts';
import type { Labels, Metric, Sink } from './metric.ts';
import { metrics } from './metrics.ts';

export type Reading = [gauge: Metric, labels: Labels, value: number];
/** Asked at each scrape, by name. */
export type GaugeSources = Record<string, () => Reading[] | Promise<Reading[]>>;

export interface MetricsServer {
  address: AddressInfo;
  close(): void;
}

const BUCKETS = [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60];
/** Well inside Prometheus's default timeout, so that an outage costs only the gauges that depend on it. */
const READ_WITHIN_MS = 4000;

/** Returns the function that empties the gauges. */
function register({ Counter, Gauge, Histogram }: typeof Prometheus, registry: Prometheus.Registry): () => void {
  const resets: (() => void)[] = [];
  for (const metric of Object.values<Metric>(metrics)) {
    const { type, name, help, labelNames } = metric;
    const settings = { name, help, labelNames, registers: [registry] };
    if (type === 'counter') {
      const counter = new Counter(settings);
      metric.recordInto((labels, value) => counter.inc(labels, value));
    } else if (type === 'histogram') {
      const histogram = new Histogram({ ...settings, buckets: BUCKETS });
      metric.recordInto((labels, value) => histogram.observe(labels, value));
    } else {
      const gauge = new Gauge(settings);
      const sink: Sink = (labels, value) => gauge.set(labels, value);
      resets.push(() => {
        gauge.reset();
        metric.recordInto(sink);
      });
    }
  }
  return () => resets.forEach((reset) => reset());
}

/** A source that hangs is not asked again until it has answered, so scrapes pile nothing up. */
function readerOf(source: string, read: GaugeSources[string]): () => Promise<Reading[]> {
  let asked: Promise<Reading[] | void> | undefined;
  return async () => {
    asked ??= Promise.try(read)
      .catch((err: unknown) => log.debug({ err, source }, 'gauges were not read'))
      .finally(() => (asked = undefined));
    const readings = await Promise.race([asked, delay(READ_WITHIN_MS, undefined, { ref: false })]);
    return [...(readings ?? []), [metrics.readings, { source }, readings ? 0 : 1]];
  };
}

/** Turns counting on, and serves `/metrics` on a port of its own, because it names every tenant. */
export async function serveMetrics(host: string, port: number, sources: GaugeSources): Promise<MetricsServer> {
  const prometheus = await import('prom-client');
  const registry = new prometheus.Registry();
  prometheus.collectDefaultMetrics({ register: registry, eventLoopMonitoringPrecision: 20 });
  // These gauges are named like counters, which Prometheus's linter refuses.
  for (const what of ['handles', 'requests', 'resources']) registry.removeSingleMetric(`nodejs_active_${what}_total`);
  const emptyGauges = register(prometheus, registry);
  const readers = Object.entries(sources).map(([name, read]) => readerOf(name, read));

  const scrape = async () => {
    const readings = await Promise.all(readers.map((read) => read()));
    emptyGauges();
    for (const [gauge, labels, value] of readings.flat()) gauge.record(labels, value);
    return registry.metrics();
  };
  const server = createServer(({ url }, response) => {
    if (url?.split('?')[0] !== '/metrics') return void response.writeHead(404).end();
    scrape().then(
      (text) => response.writeHead(200, { 'content-type': registry.contentType }).end(text),
      (err: unknown) => {
        log.error({ err }, 'a scrape failed');
        response.writeHead(500).end();
      },
    );
  });
  await once(server.listen(port, host), 'listening');
  return { address: server.address() as AddressInfo, close: () => server.close().closeAllConnections() };
}
