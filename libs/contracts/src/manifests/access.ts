import { z } from 'zod';
import { Name, Scope } from '../names.ts';
import { Count, Expression, JsonPointer, Rate } from './common.ts';

/** The fields of a tool's manifest that say who may call it, and what they see. */
export const toolAccess = {
  risk_level: z.enum(['low', 'medium', 'high']).optional().describe('By default low for a read and high for a write'),
  batch: z.boolean().default(false).describe('A write that changes many records'),
  auth_scopes: z.array(Scope).describe('The caller needs all of these; [] opens the tool to every agent'),
  inject: z.record(z.string(), Expression).default({}).describe('Arguments that are computed, never accepted'),
  mask: z.record(JsonPointer, Scope).default({}).describe('Parts of the output, and the scope that shows each'),
};

const Limits = z.strictObject({
  calls_per_minute: Count.optional(),
  writes_before_approval: z.int().nonnegative().optional(),
});

const Agent = z.strictObject({
  roles: z.array(Name),
  require_user: z.boolean().default(false),
  results: z.enum(['shared', 'own']).default('shared'),
  limits: Limits.default({}),
});
export type Agent = z.infer<typeof Agent>;

/** The fields of tenant.yaml that say who may call, and how much. */
export const tenantAccess = {
  roles: z.record(Name, z.strictObject({ scopes: z.array(Scope).default([]) })).default({}),
  agents: z.record(Name, Agent).default({}),
  limits: Limits.default({}).describe('Per session, or per agent and user without one; an agent may set its own'),
  quotas: z
    .strictObject({ rate: Rate.optional(), calls_per_day: Count.optional(), in_flight: Count.default(512) })
    .prefault({}),
};
