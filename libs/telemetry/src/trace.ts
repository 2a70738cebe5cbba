import {
  type Attributes,
  type AttributeValue,
  type Context,
  ROOT_CONTEXT,
  type Span,
  SpanKind,
  SpanStatusCode,
  trace,
  type Tracer,
} from '@opentelemetry/api';
import { traceIdOf } from '@reach/contracts';
import { randomUUID } from 'node:crypto';
import { redactPersonal } from './redaction.rules.ts';

const TRACEPARENT = /^00-(?!0{32})[0-9a-f]{32}-(?!0{16})[0-9a-f]{16}-[0-9a-f]{2}$/;
const KINDS = {
  internal: SpanKind.INTERNAL,
  server: SpanKind.SERVER,
  client: SpanKind.CLIENT,
  producer: SpanKind.PRODUCER,
  consumer: SpanKind.CONSUMER,
};
type Kind = keyof typeof KINDS;

let tracer: Tracer | undefined;

export function recordSpansWith(next: Tracer): void {
  tracer = next;
}

function newTraceparent(): string {
  const traceId = randomUUID().replaceAll('-', '');
  return `00-${traceId}-${traceId.slice(16)}-00`;
}

function traceparentOf(span: Span): string {
  const { traceId, spanId, traceFlags } = span.spanContext();
  return `00-${traceId}-${spanId}-0${traceFlags & 1}`;
}

const MAX_KNOWN = { texts: 2000, length: 200 };
let known = new Map<string, string>();

/** Nearly every name and value is one that a span has just had, and looking it up is quicker than searching it. */
function redactText(text: string): string {
  if (text.length > MAX_KNOWN.length) return redactPersonal(text);
  let shown = known.get(text);
  if (shown !== undefined) return shown;
  if (known.size >= MAX_KNOWN.texts) known = new Map();
  known.set(text, (shown = redactPersonal(text)));
  return shown;
}

const startSpan = (name: string, parent: Context, kind: Kind = 'internal'): Span | undefined =>
  tracer?.startSpan(redactText(name), { kind: KINDS[kind] }, parent);

const remoteParent = (traceparent: string): Context =>
  trace.setSpanContext(ROOT_CONTEXT, {
    traceId: traceIdOf(traceparent),
    spanId: traceparent.slice(36, 52),
    traceFlags: Number.parseInt(traceparent.slice(53), 16),
    isRemote: true,
  });

const redacted = (value: AttributeValue) =>
  Array.isArray(value)
    ? value.map((item) => redactText(String(item)))
    : typeof value === 'string'
      ? redactText(value)
      : value;

/**
 * A place in a request's trace. It is passed by hand, because batches mix requests and would confuse an ambient context.
 * With tracing off it only carries the trace id, for results, logs and backends.
 * Names and attributes are redacted here, because ids and tool names are the caller's own text.
 */
export class Trace {
  private constructor(
    private text: string | undefined,
    private readonly span?: Span,
  ) {}

  /** Starts a span under a W3C `traceparent`, or in a new trace if that is missing or malformed. */
  static start(name: string, parent: unknown, kind?: Kind): Trace {
    const given = typeof parent === 'string' && TRACEPARENT.test(parent) ? parent : undefined;
    if (!tracer) return new Trace(given);
    return new Trace(undefined, startSpan(name, given ? remoteParent(given) : ROOT_CONTEXT, kind));
  }

  /** For housekeeping that would only crowd the traces. */
  static unrecorded(): Trace {
    return new Trace(undefined);
  }

  get traceparent(): string {
    return (this.text ??= this.span ? traceparentOf(this.span) : newTraceparent());
  }

  get isRecorded(): boolean {
    return this.span?.isRecording() ?? false;
  }

  get id(): string {
    return traceIdOf(this.traceparent);
  }

  child(name: string, kind?: Kind): Trace {
    return this.span ? new Trace(undefined, startSpan(name, trace.setSpan(ROOT_CONTEXT, this.span), kind)) : this;
  }

  /** The same place, for work that carries the trace on but deserves no span. */
  withoutSpans(): Trace {
    return this.span ? new Trace(this.traceparent) : this;
  }

  set(attributes: Attributes): this {
    if (!this.isRecorded) return this;
    for (const name in attributes) {
      const value = attributes[name];
      if (value !== undefined) this.span?.setAttribute(name, redacted(value));
    }
    return this;
  }

  fail(errorType: string): void {
    this.span?.setAttribute('error.type', errorType).setStatus({ code: SpanStatusCode.ERROR });
  }

  end(): void {
    this.span?.end();
  }

  /** Runs the work and ends this span with it. */
  around<T>(work: (trace: Trace) => Promise<T>): Promise<T> {
    return this.span ? this.endAfter(work) : work(this);
  }

  private async endAfter<T>(work: (trace: Trace) => Promise<T>): Promise<T> {
    try {
      return await work(this);
    } catch (error) {
      this.fail((error as Error).constructor.name);
      throw error;
    } finally {
      this.end();
    }
  }
}
