import { Batcher } from '@reach/runtime';
import type { Redis } from 'ioredis';
import { Counters, type Limit, type Taking } from './counters.ts';
import { MemoryCounters } from './memory-counters.ts';

// MemoryCounters.take for a whole batch, on the server's clock. Each key is read and written once.
const TAKE_SCRIPT = `
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local tallies, changed, answers = {}, {}, {}

local function read(key)
  if tallies[key] == nil then
    local stored = redis.call('GET', ARGV[1] .. key)
    local tally = stored and cmsgpack.unpack(stored)
    tallies[key] = tally and tally[2] > now and tally
  end
  return tallies[key]
end

local function take(limits)
  local updates, wait = {}, 0
  for index, limit in ipairs(limits) do
    local tally = read(limit.key)
    if limit.max then
      tally = tally or {0, now + limit.windowMs}
      if tally[1] >= limit.max then return index - 1, math.ceil(tally[2] - now) end
      updates[limit.key] = {tally[1] + 1, tally[2]}
    else
      local from = tally and tally[2] or now
      local turn = from - now - (limit.burst - 1) * limit.intervalMs
      if turn >= limit.maxWaitMs + 1 then return index - 1, math.ceil(turn) end
      wait = math.max(wait, math.floor(turn))
      updates[limit.key] = {0, from + limit.intervalMs}
    end
  end
  for key, tally in pairs(updates) do tallies[key], changed[key] = tally, tally end
  return -1, wait
end

for index, limits in ipairs(cjson.decode(ARGV[2])) do answers[index] = {take(limits)} end
for key, tally in pairs(changed) do
  redis.call('SET', ARGV[1] .. key, cmsgpack.pack(tally), 'PX', math.max(1, math.ceil(tally[2] - now)))
end
return answers`;

interface WithScript {
  takeLimits(prefix: string, batch: string): Promise<[exceeded: number, waitMs: number][]>;
}

/** Counts across replicas. While Redis is away each process counts by itself, so calls go on and limits still bite. */
export class RedisCounters extends Counters {
  private readonly local = new MemoryCounters();
  private readonly batcher: Batcher<Limit[], Taking>;

  constructor(redis: Redis, prefix: string) {
    super();
    redis.defineCommand('takeLimits', { numberOfKeys: 0, lua: TAKE_SCRIPT });
    this.batcher = new Batcher(async (batch) => {
      try {
        const answers = await (redis as Redis & WithScript).takeLimits(`${prefix}:limit:`, JSON.stringify(batch));
        return answers.map(([exceeded, waitMs]) => (exceeded < 0 ? { waitMs } : { exceeded, waitMs }));
      } catch {
        return Promise.all(batch.map((limits) => this.local.take(limits)));
      }
    });
  }

  take(limits: Limit[]): Promise<Taking> {
    return this.batcher.add(limits);
  }
}
