import { z } from 'zod';
import { Count, SecretRef } from './common.ts';
import { backendExecution } from './execution.ts';

const DATABASE_URL = /^postgres(ql)?:\/\/[^:@/\s]+@([\w.-]+|\[[\da-f:.]+\])(:\d{1,5})?\/[^/?#\s]+$/i;

// A refinement's message doesn't quote what was given, which may hold a password.
const DatabaseUrl = z
  .string()
  .refine(
    (text) => DATABASE_URL.test(text) && URL.canParse(text),
    'must be postgres://user@host:port/database, with no password or query',
  );

const SqlName = z.string().regex(/^[^\p{Cc}]{1,63}$/u, 'must be 1 to 63 characters');

const Field = z.strictObject({
  description: z.string().min(1),
  values: z
    .union([z.array(z.string()), z.record(z.string(), z.string())], 'must be a list, or a mapping to meanings')
    .optional(),
  fuzzy: z.boolean().default(true).describe('Whether it may be searched by pattern'),
});
export type SqlField = z.infer<typeof Field>;

const Table = z.strictObject({
  schema: SqlName.default('public'),
  description: z.string().min(1).optional(),
  fields: z.record(SqlName, z.union([z.string().min(1).describe('What it means'), Field])),
});
export type SqlTable = z.infer<typeof Table>;

export const SqlBackend = z.strictObject({
  type: z.literal('sql'),
  url: z.union([DatabaseUrl, z.array(DatabaseUrl).min(1)], 'must be a postgres:// URL, or a list of them'),
  password: SecretRef.optional(),
  tls: z.enum(['verify', 'off']).optional().describe('By default verify, except on loopback'),
  ca: SecretRef.optional().describe("The certificate, in PEM, that signed the server's"),
  tables: z.record(SqlName, Table).describe('The data contract: all that queries can see'),
  ...backendExecution,
  concurrency: Count.default(10).describe('Connections, per executor'),
});
export type SqlBackend = z.infer<typeof SqlBackend>;

export const SqlBinding = z.strictObject({
  query: z.string().min(1).describe('One SELECT, with :name for an argument'),
  match: z
    .record(z.string(), z.enum(['contains', 'starts_with', 'ends_with']))
    .default({})
    .describe('The arguments that are used with LIKE or ILIKE'),
  max_rows: Count.max(100_000).default(100),
});
export type SqlBinding = z.infer<typeof SqlBinding>;
