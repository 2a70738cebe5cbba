import { z } from 'zod';
import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from '../limits.ts';
import { Name, Scope, ToolName } from '../names.ts';
import { Count, Expression, JsonPointer, Rate } from './common.ts';
import { Issuer } from './issuers.ts';

export * from './issuers.ts';

const UNIT_MS: Record<string, number> = { s: SECOND_MS, m: MINUTE_MS, h: HOUR_MS, d: DAY_MS };
const DURATION_RULE = 'must be a number and a unit, such as 90s, 15m, 1h or 7d';

export const durationMs = (text: string): number => Number.parseInt(text, 10) * (UNIT_MS[text.slice(-1)] ?? 0);

const Duration = z.string(DURATION_RULE).regex(/^[1-9]\d{0,3}[smhd]$/, DURATION_RULE);

const Message = z.string().min(1).optional().describe('What the agent is told');

const Condition = z.union(
  [Expression, z.strictObject({ require: Expression, message: Message })],
  'must be a CEL condition, or a mapping with require and message',
);

const Owner = z.strictObject({
  tool: ToolName.describe('A read tool'),
  arguments: z.record(z.string(), Expression).default({}).describe('Expressions on `args` and `caller`'),
  require: Expression.describe("A condition on the read's `body`, `args` and `caller`"),
  unless_scope: Scope.optional().describe("Callers with this scope may act on anyone's resource"),
  message: Message,
});

const ApprovalTerms = z.strictObject({
  when: Expression.optional().describe('Calls that wait besides the high-risk and batch ones'),
  scope: Scope.optional().describe('What the decider must hold; reach.approve unless the requester decides'),
  by: z.enum(['other', 'requester']).optional(),
  expires: Duration.optional(),
});

/** The fields of a tool's manifest that say who may call it, and what they see. */
export const toolAccess = {
  risk_level: z.enum(['low', 'medium', 'high']).optional().describe('By default low for a read and high for a write'),
  batch: z.boolean().default(false).describe('A write that changes many records'),
  auth_scopes: z.array(Scope).describe('The caller needs all of these; [] opens the tool to every agent'),
  argument_scopes: z.record(z.string(), Scope).optional().describe('Arguments, and the scope needed to give each'),
  conditions: z.array(Condition).optional().describe('On `args`, `caller` and `scopes`; all must hold'),
  owner: Owner.optional().describe('Looks up whose the resource is'),
  approval: ApprovalTerms.optional(),
  spends: z.record(Name, Expression).optional().describe("The tenant's budgets, and the amount taken from each"),
  sensitive: z.array(JsonPointer).optional().describe('Parts of the arguments that the audit redacts'),
  inject: z.record(z.string(), Expression).default({}).describe('Arguments that are computed, never accepted'),
  mask: z.record(JsonPointer, Scope).default({}).describe('Parts of the output, and the scope that shows each'),
};

const Limits = z.strictObject({
  calls_per_minute: Count.optional(),
  writes_before_approval: z.int().nonnegative().optional(),
  stop_loss: z
    .union(
      [
        z.literal(false),
        z.strictObject({
          denials: Count.max(1000).optional().describe('In a row'),
          failures: Count.max(1000).optional().describe("Of the caller's own making that a minute may hold"),
          lasts: Duration.optional(),
        }),
      ],
      'must be false, or a mapping with denials and failures (at most 1000) and lasts (such as 15m)',
    )
    .optional(),
});

const Quotas = z.strictObject({
  rate: Rate.optional(),
  in_flight: Count.optional(),
  calls_per_day: Count.optional(),
  model_tokens_per_day: Count.optional(),
});
export type Quotas = z.infer<typeof Quotas>;

const Level = z.enum(['tenant', 'agent', 'user', 'session']);
export type Level = z.infer<typeof Level>;

const Budget = z.strictObject({
  max: z.number().nonnegative(),
  period: z.enum(['hour', 'day', 'week', 'month']).default('day').describe('On the UTC calendar'),
  per: Level.default('tenant'),
});
export type Budget = z.infer<typeof Budget>;

const Agent = z.strictObject({
  roles: z.array(Name),
  require_user: z.boolean().default(false),
  domains: z.array(z.string()).optional().describe('If given, it may use only the tools of these domains'),
  actions: z
    .array(z.enum(['read', 'write']))
    .optional()
    .describe('If given, it may use only the tools of these categories'),
  results: z.enum(['shared', 'own']).default('shared'),
  limits: Limits.default({}),
  quotas: Quotas.optional().describe('Overrides quotas.per_agent'),
});
export type Agent = z.infer<typeof Agent>;

/** The fields of tenant.yaml that say who may call, and how much. */
export const tenantAccess = {
  roles: z.record(Name, z.strictObject({ scopes: z.array(Scope).default([]) })).default({}),
  agents: z.record(Name, Agent).default({}),
  issuers: z.array(Issuer).default([]).describe("Whose tokens are taken, besides the installation's own"),
  approval: ApprovalTerms.pick({ scope: true, expires: true }).default({}).describe('For tools that name none'),
  limits: Limits.default({}).describe('Per session, or per agent and user without one; an agent may set its own'),
  quotas: Quotas.extend({
    in_flight: Count.default(512),
    per_agent: Quotas.optional(),
    per_user: Quotas.optional(),
    per_session: Quotas.optional(),
  }).prefault({}),
  budgets: z.record(Name, Budget).default({}),
};
