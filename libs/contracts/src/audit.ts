import { z } from 'zod';
import { ApprovalState } from './approvals.ts';
import { type Caller, internalEvent } from './internal.ts';
import type { Json, JsonObject } from './json.ts';
import { Identifier, Name } from './names.ts';
import { PageQuery } from './operations.ts';
import type { RunTrail } from './runs.ts';
import { isoTime } from './time.ts';

export { PageQuery };

export const AUDIT_SCOPE = 'reach.audit';

export const AuditRecord = z.object({
  kind: z.enum(['call', 'resolution', 'approval', 'admin']),
  time: z.string(),
  agent: z.string().describe('Who asked or acted; `reach` for the installation itself'),
  user: z.string().optional().describe('For whom'),
  status: z.string().optional().describe("A call's or a resolution's status, or an approval's state"),
  request_id: z.string().optional(),
  parent_id: z.string().optional().describe('What the call is a step of'),
  session: z.string().optional(),
  via: z.string().optional(),
  received_at: z.string().optional(),
  tool: z.string().optional(),
  arguments: (z.unknown() as z.ZodType<Json>).optional().describe('With sensitive ones redacted'),
  resource: z.string().optional(),
  rule: z.string().optional().describe('What allowed, refused or held the call'),
  revision: z.string().optional(),
  replayed: z.boolean().optional(),
  error: z.object({ type: z.string(), message: z.string() }).optional(),
  approval: z
    .object({
      id: z.string(),
      state: ApprovalState,
      reason: z.string(),
      requested_at: z.string(),
      decided_at: z.string().optional(),
      decided_by: z.string().optional(),
      note: z.string().optional(),
    })
    .optional(),
  action: z.string().optional().describe("An admin's action, such as apply or disable"),
  details: (z.record(z.string(), z.unknown()) as z.ZodType<JsonObject>).optional(),
  trace_id: z.string().optional(),
});
export type AuditRecord = z.infer<typeof AuditRecord>;

const Time = z.union([z.iso.datetime({ offset: true }), z.iso.date()], 'must be an ISO 8601 date or time with a zone');

export const AuditQuery = PageQuery.extend({
  kind: AuditRecord.shape.kind.optional(),
  agent: Identifier.optional(),
  user: Identifier.optional(),
  tool: Identifier.optional(),
  resource: z
    .string()
    .regex(/^\P{Cc}{1,1000}$/u, 'must be up to 1000 characters, with no control characters')
    .optional(),
  status: Identifier.optional(),
  since: Time.optional(),
  until: Time.optional(),
});
export type AuditQuery = z.infer<typeof AuditQuery>;

export const AuditPage = z.object({ records: z.array(AuditRecord), next: z.string().optional() });
export type AuditPage = z.infer<typeof AuditPage>;

export const TrailQuery = z.strictObject({ agent: Name.optional().describe('Needed if several have used the id') });

/** All that is on record about one request. */
export const Trail = z.object({
  request_id: z.string(),
  agent: z.string(),
  status: z.string(),
  call: AuditRecord.optional(),
  records: z.array(AuditRecord).describe('The steps of its approval, and its resolution; oldest first'),
  attempts: z.array(
    z.object({
      endpoint: z.string(),
      ms: z.number(),
      status: z.int().optional(),
      fault: z.string().optional().describe("The backend's own words, for an admin"),
    }),
  ),
  run: (z.looseObject({}) as unknown as z.ZodType<RunTrail>).optional().describe('For an ask or a flow'),
});
export type Trail = z.infer<typeof Trail>;

/** Adds to the audit what is no call. Copies with one id make one record. */
export const RecordAudit = internalEvent<{ id: string; tenant: string; record: AuditRecord }>(
  'executor',
  'record-audit',
);

/** The data of a RecordAudit: `bus.send(RecordAudit, adminAction(caller, 'apply', { revision }), trace)`. */
export const adminAction = (
  { tenant, agent, user }: Caller,
  action: string,
  details: Record<string, Json | undefined> = {},
) => ({
  id: crypto.randomUUID(),
  tenant,
  record: {
    kind: 'admin',
    time: isoTime(Date.now()),
    agent,
    user,
    action,
    details: details as JsonObject,
  } satisfies AuditRecord,
});

export interface Verdict {
  verdict: 'allow' | 'approval' | 'deny';
  rule: string;
  reason?: string;
}

/** What a draft of the policy would do to recent calls. */
export interface PolicyChanges {
  replayed: number;
  changed: number;
  /** The newest of those that changed. */
  changes: (Pick<AuditRecord, 'time' | 'agent' | 'user' | 'request_id' | 'tool'> & { from: Verdict; to: Verdict })[];
}
