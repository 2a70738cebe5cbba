import type { Result } from '@reach/contracts';
import type { SpanProcessor } from '@reach/telemetry';

type Span = Parameters<SpanProcessor['onEnd']>[0];

/** Keeps the spans that would go to a collector, and tells each call's story from them. */
export class Trail implements SpanProcessor {
  private readonly spans: Span[] = [];

  onStart(span: Span): void {
    this.spans.push(span);
  }

  onEnd(): void {}
  async forceFlush(): Promise<void> {}
  async shutdown(): Promise<void> {}

  /** What each service did, as pairs of a name and a sentence. */
  of({ trace_id: traceId, replayed, status }: Result): [string, string][] {
    const spans = this.spans.filter((span) => span.spanContext().traceId === traceId);
    const wasSent = spans.some(({ name }) => name.startsWith('attempt '));
    return spans.flatMap(({ name, attributes }): [string, string][] => {
      const text = (attribute: string) => attributes[attribute]?.toString();
      const refusal = text('reach.refusal');
      if (name === 'router.route-call') {
        return [
          ['router', refusal ? `refused: ${refusal}` : `found ${text('gen_ai.tool.name')}, and the arguments fit`],
        ];
      }
      if (name === 'permission.authorize-call')
        return [['permission', `${refusal ? 'refused' : 'granted'} by ${text('reach.rule')}`]];
      if (name.startsWith('attempt ')) {
        const answer = text('http.response.status_code');
        return [['executor', `sent it to ${text('reach.backend')}: ${answer ? `HTTP ${answer}` : text('error.type')}`]];
      }
      if (name !== 'executor.execute-call' || wasSent) return [];
      return [
        ['executor', `sent nothing; ${replayed ? 'its key matched an earlier write' : `recorded it as ${status}`}`],
      ];
    });
  }
}
