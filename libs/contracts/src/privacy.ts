import { z } from 'zod';
import type { ReachError } from './errors.ts';
import { question } from './internal.ts';
import { type JsonObject, parseStored, stringifyJson } from './json.ts';
import { MIB } from './limits.ts';
import { Identifier, type ServiceName } from './names.ts';
import type { Result } from './results.ts';

export interface Person {
  tenant: string;
  user: string;
  /** From the last page of an export. */
  cursor?: string;
}

/** Every service answers these two. An export with a `cursor` is asked for again with it, and its lists are joined. */
export const exportUser = (service: ServiceName) => question<Person, JsonObject>(service, 'export-user');

/** The answer counts what was blanked or deleted, by kind, and as `in_flight` what must wait until it has ended. */
export const eraseUser = (service: ServiceName) => question<Person, Record<string, number>>(service, 'erase-user');

export const UserPath = z.object({ user: Identifier });

export const UserErasure = z.object({
  tenant: z.string(),
  user: z.string(),
  complete: z.boolean().describe('False while requests of the user are in flight; erase again when they have ended'),
  services: z.record(z.string(), z.record(z.string(), z.int())).describe('What each service erased, by kind'),
});
export type UserErasure = z.infer<typeof UserErasure>;

const PAGE_BYTES = 2 * MIB;

/** As many of the rows as an answer between services has room for, and at least one. */
export function fillPage<Row>(rows: Row[]): Row[] {
  let bytes = 0;
  return rows.filter((row, at) => (bytes += Buffer.byteLength(stringifyJson(row))) <= PAGE_BYTES || at === 0);
}

export const ERASED = 'Erased at an operator’s request.';

export const bareError = ({ type, dimension, retryable }: ReachError): ReachError => ({
  type,
  dimension,
  retryable,
  message: ERASED,
});

/** A result or a resolution. */
export function eraseEvent(text: string): string {
  const { data, ...envelope } = parseStored<{ data: Result & { by?: string; operator?: string } }>(text);
  const { request_id, agent, user, session, tool, trace_id, status, replayed, by, operator, error } = data;
  const kept = { request_id, agent, user, session, tool, trace_id, status, replayed, by, operator };
  const rest = error ? { error: bareError(error) } : { omitted: [{ path: '', reason: 'erased', message: ERASED }] };
  return stringifyJson({ ...envelope, data: { ...kept, ...rest } });
}
