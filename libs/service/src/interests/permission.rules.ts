import type { Revision } from '@reach/catalog';
import { type Ended, eventData, parseStored, type Result } from '@reach/contracts';

/** A write that had no effect of its own gets back what it was charged. A refused one too: a copy may have been charged. */
export function concernsPermission({ request, status, event }: Ended, revision: Revision): boolean {
  const tool = 'deadline' in request && revision.findTool(request.tool);
  if (!tool || !tool.isWrite || (tool.risk !== 'medium' && !tool.manifest.spends)) return false;
  if (status !== 'succeeded' && status !== 'unknown') return true;
  return event.includes('"replayed":true') && parseStored<Result>(eventData(event)).replayed;
}
