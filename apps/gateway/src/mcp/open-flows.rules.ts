import { MCP_UNSEEN_MS, type Result } from '@reach/contracts';

const MAY_HAVE_EFFECTS = ['succeeded', 'partial', 'unknown'];

/** Whether an identical call is still taken for a resend of the flow that ended with this event. */
export const answersResends = ({ time, data }: { time: string; data: Pick<Result, 'status'> }, now: number): boolean =>
  MAY_HAVE_EFFECTS.includes(data.status) && now - Date.parse(time) < MCP_UNSEEN_MS;
