import { z } from 'zod';
import { backendCredentials } from './auth.ts';
import { backendExecution } from './execution.ts';
import { HttpBinding } from './http.ts';

export * from './auth.ts';

const Url = z
  .url({ protocol: /^https?$/, error: 'must be an http or https URL', abort: true })
  .refine((text) => !/[?#]/.test(text) && !new URL(text).username, 'must have no credentials, query or fragment');

const Endpoints = z
  .union([Url, z.array(Url).min(1)], 'must be an http or https URL without credentials or a query, or a list of them')
  .describe('Several URLs are copies of one backend');

const HttpBackend = z.strictObject({
  type: z.literal('http'),
  url: Endpoints,
  ...backendCredentials,
  ...backendExecution,
});

export const Backend = z.discriminatedUnion('type', [HttpBackend]);
export type Backend = z.infer<typeof Backend>;

/** The fields of a tool's manifest that say what to send; each is named after its type of backend. */
export const toolBinding = {
  http: HttpBinding.optional(),
};
