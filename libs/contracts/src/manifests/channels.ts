import { z } from 'zod';
import { DAY_MS, MINUTE_MS, TOPIC_RETENTION_DAYS } from '../limits.ts';
import { Identifier, Name, ToolName } from '../names.ts';
import { Status } from '../results.ts';
import { addresses, ChannelSettings } from './channel-types.ts';
import { Count, Expression, JsonSchema, SecretRef } from './common.ts';

export * from './channel-types.ts';

export const Priority = z.enum(['p0', 'p1', 'p2']);
export type Priority = z.infer<typeof Priority>;

/** As a rule's receiver: the user that the request was made for. */
export const REQUESTING_USER = '$user';

/** Intl alone takes ambiguous names such as IST, and Temporal alone takes a time for its zone. */
function isTimeZone(timeZone: string): boolean {
  try {
    return [new Intl.DateTimeFormat('en', { timeZone }), Temporal.Now.zonedDateTimeISO(timeZone)].every(Boolean);
  } catch {
    return false;
  }
}

const TimeZone = z.string().refine(isTimeZone, 'must be an IANA time zone, such as Asia/Shanghai');

const CLOCK_RULE = 'must be a time of day, such as "22:00"';
const ClockTime = z.string(CLOCK_RULE).regex(/^([01]?\d|2[0-3]):[0-5]\d$/, CLOCK_RULE);

const QuietHours = z.union(
  [z.literal(false), z.strictObject({ from: ClockTime, to: ClockTime })],
  'must be false, or two times of day, such as { from: "22:00", to: "08:00" }',
);
export type QuietHours = z.infer<typeof QuietHours>;

const reachable = {
  ...addresses,
  timezone: TimeZone.optional(),
  quiet_hours: QuietHours.optional(),
  escalate_to: Identifier.optional().describe('The person or group that is tried next'),
};

const Recipient = z.strictObject({
  ...reachable,
  channels: z.array(Name).min(1).default(['inbox']).describe('In the order in which they are tried'),
  roles: z.array(Name).default([]).describe('Decide which approvals the person gets, and may answer in chat'),
});
export type Recipient = z.infer<typeof Recipient>;

const Group = z.strictObject({
  ...reachable,
  members: z.array(Identifier).max(1000).default([]),
  channels: z.array(Name).default([]).describe('Shared ones, such as a chat room. With any, members come after them'),
  notify: z.enum(['all', 'in_turn']).default('all'),
});
export type Group = z.infer<typeof Group>;

const LiquidTemplate = z.string().min(1).describe('A Liquid template');

export interface Mapping {
  [field: string]: string | { $text: string } | Mapping;
}

const Mapping: z.ZodType<Mapping> = z.record(
  z.string(),
  z.lazy(() =>
    z.union(
      [Expression, z.strictObject({ $text: LiquidTemplate }), Mapping],
      'must be a CEL expression in quotes, { $text: a template }, or more fields',
    ),
  ),
);

const Shape = z.strictObject({ template: LiquidTemplate.optional(), mapping: Mapping.optional() });
export type Shape = z.infer<typeof Shape>;

const OutputAdapter = Shape.extend({
  schema: JsonSchema.optional().describe('What the downstream system takes. Without one, every field is required'),
  domains: z.record(Name, Shape).default({}).describe("Another template or mapping for a domain's results"),
});
export type OutputAdapter = z.infer<typeof OutputAdapter>;

const OutcomeRule = z.strictObject({
  status: z.array(Status).min(1).optional(),
  tools: z.array(ToolName).min(1).optional(),
  on: z.enum(['result', 'resolution']).default('result'),
  when: Expression.optional().describe('A condition on `result`, `args` and `tool`'),
  to: Identifier.describe(`A person, a group or ${REQUESTING_USER}`),
  priority: Priority.default('p1'),
  channel: Name.optional(),
  title: LiquidTemplate.optional(),
  body: LiquidTemplate.optional(),
});
export type OutcomeRule = z.infer<typeof OutcomeRule>;

const ApprovalRoute = z.strictObject({ tools: z.array(ToolName).min(1).optional(), to: Identifier });

const DeliverySettings = z.strictObject({
  timezone: TimeZone.default('UTC'),
  quiet_hours: QuietHours.default({ from: '22:00', to: '08:00' }),
  dedup_ms: z
    .int()
    .min(0)
    .max(7 * DAY_MS)
    .default(10 * MINUTE_MS),
  digest_above: z.int().min(0).max(1000).default(5).describe('P2 messages an hour that are sent one by one'),
  escalate_p0_ms: Count.max(DAY_MS).default(3 * MINUTE_MS),
  escalate_approval_ms: Count.max(7 * DAY_MS).default(10 * MINUTE_MS),
  p0_needs: z.enum(['sent', 'delivered', 'read', 'acted']).default('read').describe('The receipt that ends escalation'),
  retry_for_ms: Count.max(3 * DAY_MS).default(DAY_MS),
  callback_secret: SecretRef.optional().describe('Signs what is posted to a callback_url'),
  retention_days: z
    .int()
    .gt(TOPIC_RETENTION_DAYS, `must outlast the request topic's ${TOPIC_RETENTION_DAYS} days`)
    .max(3650)
    .default(30),
});
export type DeliverySettings = z.infer<typeof DeliverySettings>;

/** channels.yaml */
export const Channels = z.strictObject({
  channels: z.record(Name, ChannelSettings).default({}),
  people: z.record(Identifier, Recipient).default({}).describe('By the user id that tokens carry'),
  groups: z.record(Identifier, Group).default({}),
  rules: z.record(Name, OutcomeRule).default({}),
  approvals: z.array(ApprovalRoute).default([]).describe('The first match; with none, all people who may approve'),
  outputs: z.record(Name, OutputAdapter).default({}),
  settings: DeliverySettings.prefault({}),
});
export type Channels = z.infer<typeof Channels>;
