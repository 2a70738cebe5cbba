import { z } from 'zod';
import type { PolicyChanges } from './audit.ts';
import type { Json } from './json.ts';
import { MIB } from './limits.ts';
import type { TenantDefinition } from './manifests/tenant.ts';
import { Name, Scope, ToolName } from './names.ts';

export const MAX_DOCUMENT_BYTES = 50 * MIB;
/** A document of that size, escaped as a JSON string. */
export const MAX_CATALOG_BODY_BYTES = 80 * MIB;

export const ImportOptions = z.strictObject({
  backend: Name.describe("The tools' backend, and the start of their names"),
  match: z.string().optional().describe('Only the operations whose path starts with this'),
  omit: z
    .array(z.string())
    .optional()
    .describe("Parameters to leave out, such as a token that the backend's auth gives"),
  servers: z.record(z.string(), Name).optional().describe('Backends for operations that name a server of their own'),
  read_scope: Scope.optional().describe('By default <backend>.read'),
  write_scope: Scope.optional().describe('By default <backend>.write'),
  strict_output: z.boolean().optional().describe("Hold answers to the document's schemas"),
});
export type ImportOptions = z.infer<typeof ImportOptions>;

/** POST /v1/catalog/imports/openapi */
export const ImportBody = ImportOptions.extend({
  document: z.string().describe('Swagger 2.0 or OpenAPI 3, as JSON or YAML text'),
  name: z.string().min(1).max(200).default('openapi.yaml').describe("The document's name, as other files refer to it"),
  files: z.record(z.string(), z.string()).default({}).describe('The files that it refers to, by relative path'),
});

export interface ImportResult<Tool> {
  /** What the document gives as the backend's URL. */
  server?: string;
  tools: Tool[];
  skipped: { operation: string; reason: string }[];
  notes: { operation: string; message: string }[];
}

const Grants = z.record(Name, z.array(Scope)).default({});

/** What a catalog has from the API and not from its workspace. */
export const Additions = z.strictObject({
  tools: z.array(ToolName).default([]),
  backends: z.array(Name).default([]),
  grants: Grants.describe('Scopes given to roles'),
});
export type Additions = z.infer<typeof Additions>;

const Publishing = z.strictObject({
  dry_run: z.boolean().default(false).describe('Answer with the plan, and change nothing'),
  base: z
    .int()
    .nonnegative()
    .optional()
    .describe("Refuse unless the history's newest number is this; 0 if it has none"),
  note: z
    .string()
    .regex(/^[^\p{Cc}\p{Cs}]{0,500}$/u, 'must be one line of up to 500 characters')
    .optional(),
});
export type Publishing = z.infer<typeof Publishing>;

/** POST /v1/catalog/apply */
export const ApplyBody = Publishing.extend({
  definition: z
    .record(z.string(), z.unknown())
    .describe("All that a tenant's folder holds: settings, backends, tools…"),
  environment: Name.optional().describe('The environment that it was built for'),
  prune: z.boolean().default(false).describe('Remove what was added through the API'),
});

/** POST /v1/catalog/additions */
export const AdditionsBody = Publishing.extend({
  tools: z.array(z.record(z.string(), z.unknown())).default([]).describe('Manifests to add, or to replace added ones'),
  backends: z.record(Name, z.unknown()).default({}),
  grants: Grants.describe('Scopes to give to roles'),
  remove: Additions.prefault({}),
});
export type AdditionsBody = z.infer<typeof AdditionsBody>;

/** POST /v1/catalog/rollback */
export const RollbackBody = Publishing.extend({
  to: z
    .int()
    .positive()
    .max(2 ** 31 - 1)
    .optional()
    .describe('A number in the history; by default one step back'),
});

export const HistoryNumber = z.coerce
  .number()
  .int()
  .positive()
  .max(2 ** 31 - 1);

/** GET /v1/catalog/revisions */
export const HistoryQuery = z.strictObject({
  limit: z.coerce.number().int().min(1).max(500).default(50),
  before: HistoryNumber.optional(),
});

/** One publication. */
export interface HistoryEntry {
  number: number;
  revision: string;
  /** `workspace` is a process publishing the folder that it was started on. */
  action: 'workspace' | 'apply' | 'additions' | 'rollback';
  /** The entry that a rollback from this one returns to. */
  parent: number | null;
  by: string | null;
  note: string | null;
  time: Date;
  added: Additions;
}

export interface Catalogued extends HistoryEntry {
  definition: TenantDefinition;
}

export interface Change {
  /** Such as tool, backend, role or setting. */
  kind: string;
  name: string;
  action: 'added' | 'removed' | 'changed';
  /** A field that was added has no `before`, and one that was removed no `after`. */
  fields?: { path: string; before?: Json; after?: Json }[];
  /** Why a tool's present callers may stop working. */
  breaking?: string[];
}

export interface DraftFinding {
  severity: 'error' | 'warning';
  /** Such as `tool order.get` or `backends`. */
  subject: string;
  /** A JSON Pointer into the subject. */
  path: string;
  message: string;
}

/** What publishing a draft would do, or did. */
export interface Plan {
  /** The history's newest number before it. */
  base: number;
  findings: DraftFinding[];
  changes: Change[];
  /** What stays or becomes an addition. */
  added: Additions;
  /** In a dry run: what it would have done to recent calls. */
  replay?: PolicyChanges;
  /** In a dry run: publishing it would change nothing at all. */
  unchanged?: boolean;
  /** Absent if nothing was published. */
  published?: { number: number; revision: string };
}

const Patch = z.record(z.string(), z.unknown()).nullish();

/** environments/<name>.yaml: what differs there, as a JSON Merge Patch on the file of each key's name. */
export const EnvironmentFile = z.strictObject({ tenant: Patch, backends: Patch, channels: Patch });
