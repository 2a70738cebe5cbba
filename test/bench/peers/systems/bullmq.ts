// The job's id is the idempotency key, and the completed job holds the result. Redis syncs before it answers.
import { Queue, QueueEvents, Worker } from 'bullmq';
import { Redis } from 'ioredis';
import { RECIPES } from '../../../../deploy/local/recipes.js';
import { counterInRedis, governed, idOf, IN_FLIGHT, jobOf, REDIS } from '../job.ts';
import { PORTS, redis, served } from '../servers.ts';

const pipelined = () => new Redis({ ...REDIS, maxRetriesPerRequest: null, enableAutoPipelining: true });

/** `bullmq-tuned` counts its quotas as we do, in a Valkey that keeps nothing, and has a worker for each core. */
const VARIANTS = { 'bullmq-fsync': { workers: 1 }, 'bullmq-tuned': { workers: 2, countsInValkey: true } };

export async function serve(stubUrl: string, system: string) {
  const { workers, countsInValkey } = VARIANTS[system];
  const execute = governed(stubUrl, counterInRedis(countsInValkey ? PORTS.valkey : PORTS.redis));
  const concurrency = IN_FLIGHT / workers;
  const worker = new Worker('calls', ({ data }) => execute(data), { connection: pipelined(), concurrency });
  await worker.waitUntilReady();
}

export async function start({ system, servers, stubUrl }) {
  const { workers, countsInValkey } = VARIANTS[system];
  const parts = { redis: await servers.start(redis('always')) };
  if (countsInValkey) parts.valkey = await servers.start(RECIPES.valkey);
  for (let n = 1; n <= workers; n++)
    parts[`worker ${n}`] = await servers.start(served(import.meta.url, stubUrl, system));
  const connection = servers.adopt(pipelined(), (client) => client.disconnect());
  const queue = new Queue('calls', { connection }).setMaxListeners(0);
  const events = servers.adopt(new QueueEvents('calls', { connection: REDIS }), (reader) => reader.close());
  await events.waitUntilReady();
  async function call(data, n) {
    const job = jobOf(data, n);
    return (await queue.add(job.tool, job, { jobId: idOf(job) })).waitUntilFinished(events);
  }
  return { parts, call };
}
