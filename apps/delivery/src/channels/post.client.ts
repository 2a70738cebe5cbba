import { guardedFetch } from '@reach/catalog';
import { HOUR_MS, isObject, type JsonObject, MIB, SECOND_MS, stringifyJson } from '@reach/contracts';
import { type Means, refused, unavailable } from './channel.ts';

export type Connection = Pick<Means, 'addresses' | 'signal'>;

const WORTH_RETRYING = new Set([408, 409, 425, 429]);
const ANSWER_LOGGED = 500;

export const urlAt = (base: string, path: string, query: Record<string, string> = {}): string =>
  Object.assign(new URL(base.replace(/\/$/, '') + path), { search: new URLSearchParams(query).toString() }).href;

function retryAfterMs(header: string | null): number | undefined {
  const waitMs = /^\d+$/.test(header ?? '') ? Number(header) * SECOND_MS : Date.parse(header ?? '') - Date.now();
  return waitMs > 0 ? Math.min(waitMs, HOUR_MS) : undefined;
}

/** Text and forms are sent as they are, and anything else as JSON. Throws SendFailure unless the answer is 2xx. */
export async function post(url: string, body: unknown, { addresses, signal }: Connection, headers = {}) {
  const isForm = body instanceof URLSearchParams;
  const response = await guardedFetch(addresses, { maxBytes: MIB })(url, {
    method: 'POST',
    headers: { ...(!isForm && { 'content-type': 'application/json; charset=utf-8' }), ...headers },
    body: isForm || typeof body === 'string' ? body : stringifyJson(body),
    signal,
  });
  // The status already says whether the message was taken.
  const text = await response.text().catch(() => '');
  if (response.ok) return text;
  const { status } = response;
  const [code, cause] = [`HTTP ${status}`, text.slice(0, ANSWER_LOGGED)];
  if (status < 500 && !WORTH_RETRYING.has(status)) throw refused(code, cause);
  throw unavailable(code, cause, retryAfterMs(response.headers.get('retry-after')));
}

/** For services that report errors inside a 200, so that an answer which is not theirs is no success. */
export async function postForJson(...request: Parameters<typeof post>): Promise<JsonObject> {
  const text = await post(...request);
  const answer = await Promise.try(() => JSON.parse(text) as unknown).catch(() => undefined);
  if (!isObject(answer)) throw unavailable('its answer is not a JSON object', text.slice(0, ANSWER_LOGGED));
  return answer;
}

/** Zero is success. `passing` has the codes that are worth another attempt, each with its pause. */
export function checkCode(code: unknown, answer: JsonObject, passing: Record<number, number | undefined>): void {
  if (code === 0) return;
  if (typeof code !== 'number') throw unavailable('its answer has no code', answer);
  throw code in passing ? unavailable(`code ${code}`, answer, passing[code]) : refused(`code ${code}`, answer);
}
