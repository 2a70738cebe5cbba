import { trace } from '@opentelemetry/api';
import type { NodeSDKConfiguration } from '@opentelemetry/sdk-node';
import { log } from './log.ts';
import { recordSpansWith } from './trace.ts';

export type SpanProcessor = NonNullable<NodeSDKConfiguration['spanProcessors']>[number];

/**
 * Exports spans over OTLP if the standard OTEL_ variables name an endpoint, or hands them to the given processor.
 * Returns the function that flushes and stops.
 */
export async function startTracing(serviceName: string, processor?: SpanProcessor): Promise<() => Promise<void>> {
  const { env } = process;
  const wanted = processor ?? env.OTEL_EXPORTER_OTLP_ENDPOINT ?? env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT;
  if (!wanted || (!processor && env.OTEL_SDK_DISABLED === 'true')) return async () => {};
  const { NodeSDK } = await import('@opentelemetry/sdk-node');
  const sdk = new NodeSDK({
    serviceName: env.OTEL_SERVICE_NAME ?? serviceName,
    metricReaders: [],
    logRecordProcessors: [],
    ...(processor && { spanProcessors: [processor] }),
  });
  sdk.start();
  recordSpansWith(trace.getTracer('agent-reach'));
  return () => sdk.shutdown().catch((err: unknown) => log.warn({ err }, 'the last spans were not exported'));
}
