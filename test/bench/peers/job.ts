// What a team would write for each peer to make durable: check arguments, scope and quota, then post.
import { Ajv } from 'ajv';
import { Redis } from 'ioredis';
import { HOST } from '../../../deploy/local/recipes.js';
import { times } from '../../support/waiting.ts';
import { REFUND_SCHEMA } from '../refunds.ts';
import { jsonPoster } from './http.ts';
import { PORTS } from './servers.ts';

export const IN_FLIGHT = 256;
export const TENANTS = times(100, (n) => `tenant${n}`);
export const REDIS = { host: HOST, port: PORTS.redis };
const PER_MINUTE = 1e9;

const COUNT = `
  local count = redis.call('INCR', KEYS[1])
  if count == 1 then redis.call('EXPIRE', KEYS[1], 60) end
  return count`;

export const jobOf = ({ tool, arguments: args, idempotency_key: key }, n: number) => ({
  tenant: TENANTS[n % TENANTS.length],
  tool,
  arguments: args,
  key,
});

export const idOf = ({ tenant, key }) => `${tenant}_${key}`;

export function counterInRedis(port = REDIS.port) {
  const redis = new Redis({
    ...REDIS,
    port,
    enableAutoPipelining: true,
    scripts: { count: { numberOfKeys: 1, lua: COUNT } },
  });
  return (tenant: string) => redis.count(`quota:${tenant}`);
}

export function governed(stubUrl: string, count = counterInRedis()) {
  const post = jsonPoster(stubUrl);
  const tools = { refunds: { scope: 'use', path: '/refunds', accepts: new Ajv().compile(REFUND_SCHEMA) } };
  const scopes = new Map(TENANTS.map((tenant) => [tenant, new Set(['use'])]));
  return async (job) => {
    const tool = tools[job.tool];
    if (!tool?.accepts(job.arguments)) throw new Error('Invalid arguments.');
    if (!scopes.get(job.tenant)?.has(tool.scope)) throw new Error('Forbidden.');
    if ((await count(job.tenant)) > PER_MINUTE) throw new Error('Over the quota.');
    return post(tool.path, job.arguments, { 'idempotency-key': job.key });
  };
}
