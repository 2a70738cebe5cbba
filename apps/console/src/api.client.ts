import type { ConsoleSession, ProblemDetails } from '@reach/contracts';
import { parseStored, stringifyJson } from '@reach/contracts/json';
import { t } from './language/language.ts';

export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

const SESSION = '/console/auth/session';
let csrf = 'none';

/** Integers keep their digits both ways: an approver must see the id that the backend will get. */
export async function send<Answer>(method: string, path: string, body?: unknown, waitSeconds = 0): Promise<Answer> {
  const response = await fetch(path, {
    method,
    headers: {
      'reach-csrf': csrf,
      prefer: `wait=${waitSeconds}`,
      ...(body !== undefined && { 'content-type': 'application/json' }),
    },
    body: body === undefined ? undefined : stringifyJson(body),
  }).catch(() => {
    throw new ApiError(0, t("The gateway can't be reached."));
  });
  const text = await response.text();
  if (response.ok) return parseStored(text || 'null');
  const isProblem = response.headers.get('content-type')?.includes('problem+json');
  throw new ApiError(response.status, isProblem ? parseStored<ProblemDetails>(text).detail : `HTTP ${response.status}`);
}

export const get = <Answer>(path: string): Promise<Answer> => send('GET', path);

/** A path in which each value stays one segment. */
export const at = (parts: TemplateStringsArray, ...values: string[]): string =>
  String.raw(parts, ...values.map(encodeURIComponent));

/** Empty values are left out. */
export function withQuery(path: string, query: Record<string, string | undefined>): string {
  const given = Object.entries(query).filter((entry): entry is [string, string] => Boolean(entry[1]));
  return given.length ? `${path}?${new URLSearchParams(given)}` : path;
}

/** With credentials it signs in; without, it picks up the cookie's session. */
export async function openSession(credentials?: object): Promise<ConsoleSession> {
  const session = await send<ConsoleSession>(credentials ? 'POST' : 'GET', SESSION, credentials);
  csrf = session.csrf;
  return session;
}

export const closeSession = (): Promise<void> => send('DELETE', SESSION);
