// One workflow of one step, whose id is the idempotency key. It starts in the HTTP handler, with no queue to poll.
import { RECIPES } from '../../../../deploy/local/recipes.js';
import { jsonPoster, listen } from '../http.ts';
import { governed, idOf, jobOf } from '../job.ts';
import { PORTS, redis, served, urlOf } from '../servers.ts';

function postgresWithoutJit(folder, ports) {
  const recipe = RECIPES.postgres(folder, ports);
  return { ...recipe, command: [...recipe.command, '-c', 'jit=off'] };
}

export async function serve(stubUrl: string, systemDatabaseUrl: string) {
  const { DBOS } = await import('@dbos-inc/dbos-sdk');
  const execute = governed(stubUrl);
  const workflow = DBOS.registerWorkflow((job) => DBOS.runStep(() => execute(job), { name: 'execute' }), {
    name: 'call',
  });
  DBOS.setConfig({ name: 'bench', systemDatabaseUrl, systemDatabasePoolSize: 20, enableOTLP: false, logLevel: 'warn' });
  await DBOS.launch();
  await listen(PORTS.worker, (bytes) => {
    const job = JSON.parse(bytes.toString());
    return DBOS.withNextWorkflowID(idOf(job), () => workflow(job));
  });
}

export async function start({ servers, stubUrl }) {
  const postgres = await servers.start(postgresWithoutJit);
  const parts = {
    postgres,
    redis: await servers.start(redis('everysec')),
    worker: await servers.start(served(import.meta.url, stubUrl, postgres.variables.REACH_DATABASE_URL)),
  };
  const post = jsonPoster(urlOf('worker'));
  return { parts, call: (data, n) => post('/call', jobOf(data, n)) };
}
