import { asText, redact, REDACTED, type Revision } from '@reach/catalog';
import { isObject, type Json, type JsonObject, stringifyJson } from '@reach/contracts';
import { redactPersonal } from '@reach/telemetry';
import type { Run } from '../runs/run.ts';

const MIN_SECRET_LENGTH = 3;

/** A text without the given secrets, addresses, phone and card numbers, and keys. */
export function redactText(text: string, secrets: string[] = []): string {
  const withoutSecrets = secrets.reduce((rest, secret) => rest.replaceAll(secret, REDACTED), text);
  return redactPersonal(withoutSecrets);
}

function hiddenIn(value: Json, shown: Json | undefined): string[] {
  if (typeof value !== 'object' || value === null)
    return shown === REDACTED && value !== REDACTED ? [asText(value)] : [];
  return Object.entries<Json>(value).flatMap(([key, child]) =>
    hiddenIn(child, shown === REDACTED ? shown : (shown as JsonObject)[key]),
  );
}

/** The values of the calls' sensitive arguments, also as they stand inside JSON text. */
export function secretsIn(calls: { tool?: string; arguments?: JsonObject }[], revision: Revision): string[] {
  const values = calls.flatMap(({ tool, arguments: args }) =>
    tool && args ? hiddenIn(args, redact(revision.findTool(tool), args)) : [],
  );
  const escape = (text: string) => stringifyJson(text).slice(1, -1);
  const spellings = values
    .filter(({ length }) => length >= MIN_SECRET_LENGTH)
    .flatMap((value) => [escape(escape(value)), escape(value), value]);
  return [...new Set(spellings)];
}

/** What is kept of a run as its trail: no outputs, and nothing personal or secret in what was said. */
export function redactRun(run: Run, revision: Revision): Run {
  const { request, steps, rounds, status, event, resolution } = run;
  const secrets = secretsIn([request, ...steps, ...rounds.flatMap(({ calls }) => calls)], revision);
  const clean = <T extends string | undefined>(text: T) => (text && redactText(text, secrets)) as T;
  const cleanAll = (value: Json): Json => {
    if (Array.isArray(value)) return value.map(cleanAll);
    if (isObject(value)) return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, cleanAll(child)]));
    return typeof value === 'string' ? clean(value) : value;
  };
  const cleanCall = <T extends { tool?: string; arguments?: JsonObject; text?: string }>(call: T): T => ({
    ...call,
    text: clean(call.text),
    arguments: call.arguments && cleanAll(redact(revision.findTool(call.tool ?? ''), call.arguments)),
  });
  return {
    status,
    event,
    resolution,
    request: cleanCall(request),
    steps: steps.map(({ result, waiting, ...step }) => ({
      ...cleanCall(step),
      waiting: waiting && { approval_id: waiting.approval_id },
      result: result && {
        status: result.status,
        error: result.error && { ...result.error, message: clean(result.error.message), details: undefined },
        effects: result.effects?.map(cleanCall),
      },
    })),
    rounds: rounds.map((round) => ({
      ...round,
      exchanges: round.exchanges.map((exchange) => ({
        ...exchange,
        prompt: clean(exchange.prompt),
        answer: clean(exchange.answer),
      })),
      calls: round.calls.map(cleanCall),
      said: clean(round.said),
    })),
  };
}
