// Stands in for the kubelet: runs a workload's container as a process, with what its manifest gives it.
import { join } from 'node:path';
import { cli, reachProcess } from '../../support/processes.ts';
import { until } from '../../support/waiting.ts';
import { writeFiles } from '../../support/workspace.ts';
import { ofKind } from './kubectl.ts';

/** `secrets` are the cluster's, by name and key. `local` replaces the addresses that exist only in a cluster. */
export function kubelet(objects, { secrets, local, folder }) {
  const configMap = (name) => ofKind(objects, 'ConfigMap').find(({ metadata }) => metadata.name === name).data;
  const secret = (name) => secrets[name] ?? missing(`the Secret ${name}`);

  async function environmentOf({ metadata, spec }) {
    const { containers, volumes = [] } = spec.template.spec;
    const [{ envFrom = [], env, volumeMounts = [] }] = containers;
    const root = join(folder, metadata.name);
    for (const { name, mountPath } of volumeMounts) {
      const source = volumes.find((volume) => volume.name === name).secret;
      if (source) await writeFiles(join(root, mountPath), secret(source.secretName));
    }
    const variables = Object.assign({}, ...envFrom.map(({ configMapRef }) => configMap(configMapRef.name)));
    for (const { name, value, valueFrom } of env) {
      const reference = valueFrom?.secretKeyRef;
      variables[name] = value ?? secret(reference.name)[reference.key] ?? missing(`the key ${reference.key}`);
    }
    return Object.fromEntries(
      Object.entries<string>(variables).map(([name, value]) => [
        name,
        local[name] ?? (value.startsWith('/') ? join(root, value) : value),
      ]),
    );
  }

  return {
    environmentOf,
    runJob: async (job) => cli(job.spec.template.spec.containers[0].args, { env: await environmentOf(job) }),

    /** Every port is moved to a free one, wherever the manifest says that the process would listen on it. */
    async podOf(deployment) {
      const [container] = deployment.spec.template.spec.containers;
      const given = await environmentOf(deployment);
      const env = { ...given, REACH_METRICS_PORT: '0' };
      let metricsPort;
      const process = reachProcess(deployment.metadata.name, container.args, env);
      const get = ({ path, port }) => {
        const { containerPort } = container.ports.find(({ name }) => name === port);
        const urls = {
          [given.REACH_PORT]: process.url,
          [given.REACH_METRICS_PORT]: `http://127.0.0.1:${metricsPort}`,
        };
        return fetch(urls[containerPort] + path);
      };
      const passes = async (probe: string) => (await get(container[probe].httpGet)).ok;
      return Object.assign(process, {
        env,
        get,
        passes,
        async run() {
          await process.start();
          metricsPort = process.logs.findLast(({ msg }) => msg === 'serving metrics').port;
          for (const probe of ['startupProbe', 'livenessProbe', 'readinessProbe'])
            await until(`the ${probe} of ${process.name}`, () => passes(probe), 120_000);
        },
      });
    },
  };
}

function missing(what: string): never {
  throw new Error(`A manifest needs ${what}, which the guide does not have anyone make.`);
}
