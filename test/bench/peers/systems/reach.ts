// From a tenant's request topic to its result topic, with the product's default settings.
import { RECIPES } from '../../../../deploy/local/recipes.js';
import { startInstallation } from '../../../support/installation.ts';
import { clientCaller, httpCaller, kafkaCaller } from '../../callers.ts';
import { refundingTenant } from '../../refunds.ts';
import { startCollector } from '../collector.ts';
import { TENANTS } from '../job.ts';

const VARIANTS = {
  reach: { alsoOverHttp: true },
  'reach-client': { callerFor: clientCaller },
  'reach-traced': { isTraced: true },
  'reach-100': { tenants: TENANTS },
  'reach-split': { layout: ['gateway', 'router', 'permission', 'executor', 'memory', 'delivery'] },
};

const outputOf = (caller) => async (data, n) => {
  const result = await caller(data, n);
  if (result.status !== 'succeeded') throw new Error(`A call did not succeed: ${JSON.stringify(result)}`);
  return result.output;
};

export async function start({ system, servers, stubUrl, kafkaPid }) {
  const { tenants = ['acme'], layout = ['all'], isTraced, alsoOverHttp, callerFor = kafkaCaller } = VARIANTS[system];
  const [postgres, valkey] = [await servers.start(RECIPES.postgres), await servers.start(RECIPES.valkey)];
  Object.assign(process.env, postgres.variables, valkey.variables);
  const collector = isTraced && (await startCollector(servers));

  const files = Object.assign({}, ...tenants.map((tenant) => refundingTenant(stubUrl, { tenant })));
  const reach = await startInstallation(files, {
    cluster: true,
    layout,
    env: { REACH_KAFKA_PARTITIONS: '', ...collector?.env },
    processOptions: { keepLogs: false, nodeArgs: process.env.BENCH_NODE_ARGS?.split(' ') },
  });
  servers.defer(async () => {
    // A profile is only written on a clean exit.
    if (process.env.BENCH_NODE_ARGS) await Promise.all(reach.processes.map((one) => one.kill('SIGTERM')));
    await reach.stop();
  });

  const identities = tenants.map((tenant) => ({ tenant }));
  const own = Object.fromEntries(reach.processes.map((one) => [one.name === 'all' ? 'services' : one.name, one]));
  return {
    parts: { ...own, kafka: { pid: kafkaPid }, postgres, valkey, ...(collector && { collector }) },
    call: outputOf(await callerFor(reach, identities)),
    callOverHttp: alsoOverHttp && outputOf(await httpCaller(reach, identities)),
    tracedCalls: collector?.tracedCalls,
  };
}
