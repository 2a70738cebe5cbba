import { MCP_UNSEEN_MS, type Origin, parseStored, type Result } from '@reach/contracts';
import type { RequestState } from '@reach/status';

type Event = { time: string; data: Pick<Result, 'status'> };

/** Whether an identical call is still taken for a resend of this flow, which came by `via`. It is as for single writes. */
export function answersResends(
  { settled, event, resolution }: Pick<RequestState, 'settled' | 'event' | 'resolution'>,
  { via, windowMs }: { via: Origin['via']; windowMs: number },
  now: number,
): boolean {
  if (!settled || !event) return true;
  const { time, data } = parseStored<Event>(event);
  const agoMs = now - Date.parse(time);
  if (data.status === 'unknown')
    return agoMs < windowMs && !(resolution && parseStored<Event>(resolution).data.status === 'failed');
  return via === 'mcp' && agoMs < MCP_UNSEEN_MS && (data.status === 'succeeded' || data.status === 'partial');
}
