import { Batcher } from '@reach/runtime';
import type { Redis } from 'ioredis';
import { Counters, type Limit, type Once, type Reading, type Taking, type Window } from './counters.ts';
import { MemoryCounters } from './memory-counters.ts';

const PRELUDE = `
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
end`;

const READ_SCRIPT = `${PRELUDE}
for index, key in ipairs(cjson.decode(ARGV[2])) do
  local tally = read(key) or {0, now}
  answers[index] = {tally[1], tally[2] - now}
end
return answers`;

// MemoryCounters.take for a whole batch, on the server's clock. Each key is read and written once.
const TAKE_SCRIPT = `${PRELUDE}
local function take(limits, onceKey, onceForMs)
  local updates, wait = {}, 0
  local repeated = onceKey and read(onceKey)
  if onceKey and not repeated then updates[onceKey] = {0, now + onceForMs} end
  for index, limit in ipairs(limits) do
    local key, isWindow = limit[1], #limit == 3
    local tally = read(key)
    if isWindow and repeated then -- counted already
    elseif isWindow then
      local max, windowMs = limit[2], limit[3]
      tally = tally or {0, now + windowMs}
      if tally[1] >= max then return index - 1, math.ceil(tally[2] - now) end
      updates[key] = {tally[1] + 1, tally[2]}
    else
      local intervalMs, burst, maxWaitMs = limit[2], limit[3], limit[4]
      local from = tally and tally[2] or now
      local turn = from - now - (burst - 1) * intervalMs
      if turn >= maxWaitMs + 1 then return index - 1, math.ceil(turn) end
      wait = math.max(wait, math.floor(turn))
      updates[key] = {0, from + intervalMs}
    end
  end
  for key, tally in pairs(updates) do tallies[key], changed[key] = tally, tally end
  return -1, wait, repeated and 1 or 0
end

for index, call in ipairs(cjson.decode(ARGV[2])) do answers[index] = {take(unpack(call))} end
for key, tally in pairs(changed) do
  redis.call('SET', ARGV[1] .. key, cmsgpack.pack(tally), 'PX', math.max(1, math.ceil(tally[2] - now)))
end
return answers`;

const packLimit = (limit: Limit) =>
  'max' in limit ? [limit.key, limit.max, limit.windowMs] : [limit.key, limit.intervalMs, limit.burst, limit.maxWaitMs];

/** The arguments of the script's `take`. Lists cost its one thread less to decode than objects do. */
const packCall = (limits: Limit[], once?: Once) =>
  once ? [limits.map(packLimit), once.key, once.forMs] : [limits.map(packLimit)];

interface WithScripts {
  readWindows(prefix: string, keys: string): Promise<[count: number, leftMs: number][]>;
  takeLimits(prefix: string, batch: string): Promise<[exceeded: number, waitMs: number, repeated?: number][]>;
}

/** Counts across replicas. While Redis is away each process counts by itself, so calls go on and limits still bite. */
export class RedisCounters extends Counters {
  private readonly local = new MemoryCounters();
  private readonly redis: Redis & WithScripts;
  private readonly prefix: string;
  private readonly batcher = new Batcher<{ limits: Limit[]; once?: Once }, Taking>(async (batch) => {
    try {
      const answers = await this.redis.takeLimits(
        this.prefix,
        JSON.stringify(batch.map(({ limits, once }) => packCall(limits, once))),
      );
      return answers.map(([exceeded, waitMs, repeated]) =>
        exceeded < 0 ? { waitMs, repeated: repeated ? true : undefined } : { exceeded, waitMs },
      );
    } catch {
      return Promise.all(batch.map(({ limits, once }) => this.local.take(limits, once)));
    }
  });

  constructor(redis: Redis, prefix: string) {
    super();
    redis.defineCommand('takeLimits', { numberOfKeys: 0, lua: TAKE_SCRIPT });
    redis.defineCommand('readWindows', { numberOfKeys: 0, lua: READ_SCRIPT });
    this.redis = redis as Redis & WithScripts;
    this.prefix = `${prefix}:limit:`;
  }

  take(limits: Limit[], once?: Once): Promise<Taking> {
    return this.batcher.add({ limits, once });
  }

  async read(windows: Window[]): Promise<Reading[]> {
    try {
      const answers = await this.redis.readWindows(this.prefix, JSON.stringify(windows.map(({ key }) => key)));
      return answers.map(([count, leftMs]) => ({ count, leftMs }));
    } catch {
      return this.local.read(windows);
    }
  }
}
