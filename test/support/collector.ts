import { startBackend } from './backend.ts';

/** Receives spans over OTLP, as a collector would. */
export async function startCollector() {
  const server = await startBackend();
  server.on('v1', () => ({}));
  const valueOf = (attributes, key) => attributes.find((attribute) => attribute.key === key)?.value.stringValue;
  return {
    env: {
      OTEL_EXPORTER_OTLP_ENDPOINT: server.url,
      OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json',
      OTEL_BSP_SCHEDULE_DELAY: '100',
    },
    spansOf: (traceId: string) =>
      server
        .hits('v1')
        .flatMap(({ body }) => body.resourceSpans)
        .flatMap(({ resource, scopeSpans }) =>
          scopeSpans.flatMap(({ spans }) =>
            spans.map((span) => ({ ...span, service: valueOf(resource.attributes, 'service.name') })),
          ),
        )
        .filter((span) => span.traceId === traceId),
    close: () => server.close(),
  };
}
