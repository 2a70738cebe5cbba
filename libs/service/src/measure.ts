import type { Revision } from '@reach/catalog';
import { type Ended, eventData, parseStored, type Result, SECOND_MS } from '@reach/contracts';
import { metrics, type Trace } from '@reach/telemetry';

/** Counts a result, and notes it in its trace. */
export function measure({ request, kind, status, event }: Ended, revision: Revision, trace: Trace): void {
  if (kind !== 'result') return;
  const isCall = 'grant' in request || 'refusal' in request;
  if (isCall && !metrics.requests.isOn && !trace.isRecorded) return;
  const { tenant } = request.caller;
  const error = status === 'succeeded' ? undefined : parseStored<Result>(eventData(event)).error;
  const ending = { tenant, status, dimension: error?.dimension ?? '', error: error?.type ?? '' };
  const attributes = { 'reach.status': status, 'reach.error': error?.type, 'reach.dimension': error?.dimension };

  if (isCall) {
    // The name of a tool that doesn't exist is the caller's own text.
    metrics.toolCalls.record({ ...ending, tool: revision.findTool(request.tool)?.name ?? '(unknown)' });
    trace.set(attributes);
  } else {
    // A run goes on after the span that last woke it has ended.
    const result = trace.child('router.result').set(attributes);
    if (status === 'failed' || status === 'unknown' || status === 'partial') result.fail(error?.type ?? status);
    result.end();
  }

  if (request.origin.parent) return;
  const labels = { kind: isCall ? 'call' : request.text === undefined ? 'flow' : 'ask' };
  metrics.requests.record({ ...ending, ...labels });
  if (!(isCall && request.approval))
    metrics.requestSeconds.record(labels, Math.max(0, Date.now() - request.origin.receivedAt) / SECOND_MS);
}
