import type { Revision } from '@reach/catalog';
import type { Run, RunRequest } from '../runs/run.ts';
import type { Conversation } from './decision.ts';

/** Whether the same words again are a resend of an open ask. It has no `run` while it is on its way. */
export function mayJoin(
  { id, caller, session }: Pick<RunRequest, 'id' | 'caller' | 'session'>,
  run: Run | undefined,
  latest: Conversation | undefined,
  revision: Revision | undefined,
): boolean {
  // After another turn, the same words answer another question.
  if (run && latest && latest.turn !== id && latest.at >= run.request.origin.receivedAt) return false;
  if (run?.rounds.length) return run.steps.some(({ tool = '' }) => revision?.findTool(tool)?.isWrite);
  // Two people may say the same through one agent, and must not be given one session for its question.
  return caller.user !== undefined || session !== undefined;
}
