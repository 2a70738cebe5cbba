import { z } from 'zod';
import { DAY_MS, HOUR_MS, MIB, MINUTE_MS, SECOND_MS, TOPIC_RETENTION_DAYS } from '../limits.ts';
import { Name, ToolName } from '../names.ts';
import { Count, Expression, Milliseconds, Rate } from './common.ts';

/** What a tool may set for itself, a backend for its tools, and a tenant for all of them. */
const Tuning = z.strictObject({
  timeout_ms: Milliseconds.max(30 * SECOND_MS, 'above 30000 the tool must be declared long_running').optional(),
  max_retries: z.int().min(0).max(10).optional(),
  backoff: z.enum(['exponential', 'fixed']).optional(),
  backoff_ms: Milliseconds.optional(),
  max_response_bytes: Count.max(256 * MIB).optional(),
  key_window_ms: Count.max(365 * DAY_MS)
    .optional()
    .describe("How long a caller's idempotency key matches"),
  derived_key_window_ms: Count.max(365 * DAY_MS)
    .optional()
    .describe('How long a key derived from arguments matches'),
});
export type Tuning = z.infer<typeof Tuning>;

const ErrorRule = z.strictObject({
  when: Expression.describe('A condition on `status`, `body`, `headers` and `args`'),
  type: z.string().regex(/^[a-z][a-z0-9_]{0,63}$/, 'must be snake_case'),
  effect: z.enum(['none', 'unknown']).default('none').describe('Whether a write may have happened despite this answer'),
  message: z.string().min(1).optional().describe('What the agent is told'),
});
export type ErrorRule = z.infer<typeof ErrorRule>;

const FollowUp = z.strictObject({
  tool: ToolName.describe('A read tool'),
  arguments: z
    .record(z.string(), Expression)
    .default({})
    .describe('Expressions on `args`, `caller`, `key` and `started`'),
});
export type FollowUp = z.infer<typeof FollowUp>;

const Reconcile = FollowUp.extend({
  succeeded: Expression.describe(
    "A condition on the read's `body`, `args` and `key` that proves that the write happened",
  ),
  for_ms: Count.default(HOUR_MS).describe('How long to keep looking'),
});

const LongRunning = z.strictObject({
  timeout_ms: Count.max(30 * DAY_MS).default(HOUR_MS),
  poll: FollowUp.extend({ every_ms: Milliseconds.min(100).default(5 * SECOND_MS) }).optional(),
  callback: z
    .strictObject({ argument: z.string().optional().describe('Also send the URL as this argument') })
    .optional(),
  succeeded: Expression.describe('A condition on the `body` of a poll or a callback'),
  failed: Expression.optional().describe('Like `succeeded`; it must mean that the task had no effect'),
});

/** The fields of a tool's manifest that say how to run it safely. */
export const toolExecution = {
  resource: z.string().min(1).optional().describe('Writes to one resource run one at a time, such as order/{order_id}'),
  execution: Tuning.extend({
    idempotent: z.boolean().default(false).describe('The backend acts once however often it gets the same key'),
    idempotent_key: z.string().min(1).optional().describe('Arguments that identify a write, joined by +'),
    rate_limit: Rate.optional(),
  }).prefault({}),
  errors: z.array(ErrorRule).default([]),
  breaker_group: Name.optional().describe("Shares a breaker with the tools of this group instead of its backend's"),
  reconcile: Reconcile.optional(),
  long_running: LongRunning.optional(),
};

const Breaker = z.strictObject({
  failure_percent: z.number().min(0).max(100).optional(),
  min_calls: Count.optional(),
  window_ms: Milliseconds.min(SECOND_MS).optional(),
  timeouts: Count.optional().describe('Calls that time out, with no success between them'),
  open_ms: Milliseconds.optional(),
});
export type BreakerSettings = Required<z.infer<typeof Breaker>>;

const HealthProbe = z.strictObject({
  enabled: z.boolean().default(true),
  path: z
    .string()
    .regex(/^\/[!-~]*$/, 'must start with / and be ASCII without spaces')
    .default('/'),
  every_ms: Milliseconds.min(SECOND_MS).default(30 * SECOND_MS),
});

/** The fields that every type of backend has. */
export const backendExecution = {
  breaker: Breaker.default({}),
  health: HealthProbe.prefault({}),
  execution: Tuning.default({}),
  concurrency: Count.default(512).describe('Calls at the backend at once, per executor'),
  queue: z.int().nonnegative().default(2048).describe('Calls that may wait for their turn, per executor'),
};

const RetentionDays = z.int().gt(TOPIC_RETENTION_DAYS, `must outlast the request topic's ${TOPIC_RETENTION_DAYS} days`);

export const tenantExecution = {
  execution: Tuning.default({}),
  breaker: Breaker.default({}),
  breaker_groups: z.record(Name, Breaker).default({}),
  deadline_ms: Milliseconds.default(5 * MINUTE_MS),
  retention: z
    .strictObject({ read_days: RetentionDays.default(30), write_days: RetentionDays.default(400) })
    .prefault({}),
};
