import {
  Additions,
  AdditionsBody,
  ADMIN_SCOPE,
  ApplyBody,
  type Change,
  type DraftFinding,
  HistoryQuery,
  ImportBody,
  type ImportResult,
  type Json,
  type Plan,
  RollbackBody,
} from '@reach/contracts';
import { z } from 'zod';
import { AnyObject, needing, type Routes } from '../route.ts';

const text = z.string();
const value = (z.unknown() as z.ZodType<Json>).optional();

const Changes = z.array(
  z.object({
    kind: text,
    name: text,
    action: z.enum(['added', 'removed', 'changed']),
    fields: z.array(z.object({ path: text, before: value, after: value })).optional(),
    breaking: z.array(text).optional(),
  }),
) satisfies z.ZodType<Change[]>;

const Findings = z.array(
  z.object({ severity: z.enum(['error', 'warning']), subject: text, path: text, message: text }),
) satisfies z.ZodType<DraftFinding[]>;

const PlanAnswer = z.object({
  base: z.int(),
  findings: Findings,
  changes: Changes,
  added: Additions,
  replay: AnyObject.optional().describe('In a dry run: what it would have done to recent calls'),
  unchanged: z.boolean().optional().describe('In a dry run: publishing it would change nothing at all'),
  published: z.object({ number: z.int(), revision: text }).optional().describe('Absent if nothing was published'),
}) satisfies z.ZodType<Omit<Plan, 'replay'>>;

const Entry = z.object({
  number: z.int(),
  revision: text,
  action: z.enum(['workspace', 'apply', 'additions', 'rollback']),
  parent: z.int().nullable(),
  by: text.nullable(),
  note: text.nullable(),
  time: text,
  added: Additions,
});
const WholeEntry = Entry.extend({ definition: AnyObject });

const Imported = z.object({
  server: text.optional(),
  tools: z.array(AnyObject),
  skipped: z.array(z.object({ operation: text, reason: text })),
  notes: z.array(z.object({ operation: text, message: text })),
}) satisfies z.ZodType<ImportResult<object>>;

export const catalog: Routes = needing(ADMIN_SCOPE, {
  'GET /v1/catalog': {
    summary: 'See the current revision',
    answer: WholeEntry.extend({ tenant: text, environment: text.optional() }),
  },
  'GET /v1/catalog/revisions': {
    summary: 'List the history',
    query: HistoryQuery,
    answer: z.object({ revisions: z.array(Entry) }),
  },
  'GET /v1/catalog/revisions/{number}': {
    summary: 'See a revision, and what it changed',
    answer: WholeEntry.extend({ changes: Changes.optional() }),
  },
  'POST /v1/catalog/apply': { summary: 'Publish a whole catalog', body: ApplyBody, answer: PlanAnswer },
  'POST /v1/catalog/additions': {
    summary: 'Add or remove tools and backends',
    body: AdditionsBody,
    answer: PlanAnswer,
  },
  'POST /v1/catalog/rollback': { summary: 'Go back to an earlier revision', body: RollbackBody, answer: PlanAnswer },
  'POST /v1/catalog/imports/openapi': {
    summary: 'Turn an OpenAPI document into manifests',
    body: ImportBody,
    answer: Imported,
  },
});
