import { asText, objectionToCaller, requiredOf, type Tool } from '@reach/catalog';
import type { DoctorFinding, JsonObject } from '@reach/contracts';
import { type Attempt, rootCause } from '../backends/attempt.ts';
import type { Run } from '../calls/outcome.ts';

const MAX_DETAIL_LENGTH = 400;

export const failed = (detail: string): DoctorFinding => ({
  status: 'failed',
  detail: detail.slice(0, MAX_DETAIL_LENGTH),
});
export const skipped = (detail: string): DoctorFinding => ({ status: 'skipped', detail });

export const isPerUser = ({ backend }: Tool): boolean =>
  backend !== undefined && 'auth' in backend && backend.auth?.type === 'token_exchange';

/** The agents that may use the tool, alone or for a user who holds every role. */
export function agentsFor(tool: Tool): string[] {
  const { tenant, agents, settings } = tool.revision;
  const roles = Object.keys(settings.roles);
  return [...agents.keys()].filter((agent) => !objectionToCaller(tool, { tenant, agent, user: 'anyone', roles }));
}

/** The arguments to try the tool with, or why it isn't tried. */
export function trialOf(tool: Tool): JsonObject | string {
  const { inject, long_running: task, example_arguments: [example] = [] } = tool.manifest;
  if (tool.isWrite) return 'a write is never tried';
  if (task) return 'it is long-running';
  if (Object.keys(inject).length || isPerUser(tool)) return 'it depends on its caller';
  return example ?? (requiredOf(tool.inputSchema).length ? 'it has no example_arguments' : {});
}

export function judgeConnection(tool: Tool, endpoint: string, result: Attempt): DoctorFinding {
  const fail = (why: string) => failed(`${endpoint}: ${why}`);
  if (result.kind === 'timeout') return fail('no answer in time');
  if (result.kind !== 'answered') {
    const [{ message }, cause] = [result.cause, rootCause(result.cause)];
    return fail(cause.includes(message) ? cause.replace(/^Error: /, '') : `${message} (${cause})`);
  }
  const { status, body } = result.answer;
  if (tool.manifest.sql) return status === 200 ? { status: 'ok' } : fail(asText(body));
  if (status >= 500) return fail(`HTTP ${status}`);
  if (isPerUser(tool)) return { status: 'ok', detail: "it answers; users' tokens were not tried" };
  return status === 401 ? fail('the credentials were refused (HTTP 401)') : { status: 'ok' };
}

/** It names paths and types and never a value, because the doctor's caller may not hold the tool's scopes. */
export function judgeAnswer(tool: Tool, { outcome }: Run): DoctorFinding {
  if (outcome.status === 'succeeded')
    return tool.manifest.output_schema ? { status: 'ok' } : { status: 'ok', detail: 'it has no output_schema' };
  const { type, message, details = [] } = outcome.error;
  return failed(
    [
      `${type}: ${message}`,
      ...details.map(({ path, expected }) => `${path || 'the output'}: expected ${expected}`),
    ].join(' '),
  );
}
