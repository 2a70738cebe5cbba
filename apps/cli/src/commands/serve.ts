import { type ServiceName, SERVICES } from '@reach/contracts';
import { log } from '@reach/telemetry';
import { startClusterNode } from '../node/cluster.ts';
import { readSettings } from '../node/settings.ts';
import { stopOnSignal } from '../node/stop-on-signal.ts';
import { loadSoundWorkspace } from './check.ts';

export interface ServeOptions {
  host: string;
  port: number;
  workspace?: string;
  env?: string;
}

function chooseServices(names: string[]): ServiceName[] {
  const unknown = names.find((name) => name !== 'all' && !SERVICES.includes(name as ServiceName));
  if (unknown) throw new Error(`There is no service "${unknown}". Choose from ${SERVICES.join(', ')}, or all.`);
  return SERVICES.filter((service) => names.includes(service) || names.includes('all'));
}

export async function serve(names: string[], options: ServeOptions): Promise<void> {
  const { host, port, workspace: folder, env: environment } = options;
  const services = chooseServices(names);
  const settings = readSettings(process.env);
  const workspace =
    folder === undefined ? undefined : await loadSoundWorkspace(folder, { environment, secrets: settings.secrets });
  const node = await startClusterNode(settings, { services, host, port, workspace, environment });
  stopOnSignal(() => node.stop());
  log.info({ services, url: node.url }, 'started');
}
