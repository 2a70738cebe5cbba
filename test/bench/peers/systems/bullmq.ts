// The job's id is the idempotency key, and the completed job holds the result. Redis syncs before it answers.
import { Queue, QueueEvents, Worker } from 'bullmq';
import { Redis } from 'ioredis';
import { governed, idOf, IN_FLIGHT, jobOf, REDIS } from '../job.ts';
import { redis, served } from '../servers.ts';

const pipelined = () => new Redis({ ...REDIS, maxRetriesPerRequest: null, enableAutoPipelining: true });

export async function serve(stubUrl: string) {
  const execute = governed(stubUrl);
  const worker = new Worker('calls', ({ data }) => execute(data), { connection: pipelined(), concurrency: IN_FLIGHT });
  await worker.waitUntilReady();
}

export async function start({ servers, stubUrl }) {
  const parts = {
    redis: await servers.start(redis('always')),
    worker: await servers.start(served(import.meta.url, stubUrl)),
  };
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
