import { z } from 'zod';
import { backendCredentials, TextOrSecret } from './auth.ts';
import { Count, SecretRef } from './common.ts';
import { backendExecution } from './execution.ts';
import { HttpBinding } from './http.ts';
import { Pagination } from './pagination.ts';
import { SqlBackend, SqlBinding } from './sql.ts';

export * from './auth.ts';
export * from './pagination.ts';
export * from './sql.ts';

const Url = z
  .url({ protocol: /^https?$/, error: 'must be an http or https URL', abort: true })
  .refine((text) => !/[?#]/.test(text) && !new URL(text).username, 'must have no credentials, query or fragment');

const Endpoints = z
  .union([Url, z.array(Url).min(1)], 'must be an http or https URL without credentials or a query, or a list of them')
  .describe('Several URLs are copies of one backend');

const overHttp = { url: Endpoints, ...backendCredentials, ...backendExecution };
export type BackendOverHttp = z.infer<z.ZodObject<typeof overHttp>>;

const SoapBackend = z.strictObject({
  type: z.literal('soap'),
  ...overHttp,
  envelope: z.literal(['1.1', '1.2', 1.1, 1.2, 'none']).default('1.1').describe('With none, plain XML is posted'),
  namespace: z.string().min(1).optional().describe("The namespace of the operations' elements"),
  qualified: z.boolean().default(true).describe("The schema's elementFormDefault: whether arguments are in it too"),
  ws_security: z.strictObject({ username: TextOrSecret, password: SecretRef }).optional(),
});
export type SoapBackend = z.infer<typeof SoapBackend>;

const DocumentsBackend = z.strictObject({
  type: z.literal('documents'),
  folder: z.string().min(1).describe("Markdown and text files, in the tenant's folder"),
  ...backendExecution,
});

export const Backend = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('http'), ...overHttp }),
  SoapBackend,
  SqlBackend,
  DocumentsBackend,
  z.strictObject({ type: z.literal('mcp'), ...overHttp }),
  z.strictObject({ type: z.literal('function'), ...overHttp }),
]);
export type Backend = z.infer<typeof Backend>;

/** A name without a prefix. */
export const XML_NAME = /^[\p{L}_][\p{L}\d_.-]*$/u;

const SoapBinding = z.strictObject({
  operation: z.string().regex(XML_NAME, 'must be the name of an XML element'),
  action: z
    .string()
    .regex(/^[!#-[\]-~]*$/, 'must be a URI')
    .default(''),
  namespace: z.string().min(1).optional().describe("By default the backend's"),
  path: z
    .string()
    .regex(/^\/[!-~]*$/, 'must start with / and be ASCII without spaces')
    .optional(),
});
export type SoapBinding = z.infer<typeof SoapBinding>;

const DocumentsBinding = z.strictObject({
  under: z.string().min(1).optional().describe('Search only this subfolder'),
  limit: Count.max(50).default(5).describe('Passages, unless the argument `limit` says otherwise'),
});

const McpBinding = z.strictObject({
  tool: z.string().min(1).describe("The tool's name at the server"),
  fingerprint: z.string().min(1).describe("Of the server's schemas for it, when it was imported"),
});

/** The fields of a tool's manifest that say what to send; each but the last is named after its type of backend. */
export const toolBinding = {
  http: HttpBinding.optional(),
  soap: SoapBinding.optional(),
  sql: SqlBinding.optional(),
  documents: DocumentsBinding.optional(),
  mcp: McpBinding.optional(),
  function: z.strictObject({ name: z.string().min(1) }).optional(),
  pagination: Pagination.optional(),
};
