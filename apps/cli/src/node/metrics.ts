import { log, type MetricsServer, serveMetrics } from '@reach/telemetry';
import { type Gauged, gaugeSources } from './gauges.ts';

/** Serves metrics if REACH_METRICS_PORT is set. */
export async function startMetrics(host: string, gauged: Gauged): Promise<MetricsServer | undefined> {
  const port = process.env.REACH_METRICS_PORT;
  if (!port) return undefined;
  const server = await serveMetrics(host, Number(port), gaugeSources(gauged)).catch((error: Error) => {
    throw new Error(`Can't use REACH_METRICS_PORT=${port}: ${error.message}`, { cause: error });
  });
  log.info({ host, port: server.address.port }, 'serving metrics');
  return server;
}
