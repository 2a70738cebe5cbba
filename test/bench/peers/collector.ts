// Receives OTLP in protobuf and decodes each span with its attributes. It neither samples nor stores them.
import protobuf from 'protobufjs';
import { jsonPoster, listen } from './http.ts';
import { PORTS, served, urlOf } from './servers.ts';

// The fields of opentelemetry/proto/trace/v1 that the product sets.
const MESSAGES = `
  syntax = "proto3";
  message Request { repeated ResourceSpans resources = 1; }
  message ResourceSpans { repeated ScopeSpans scopes = 2; }
  message ScopeSpans { repeated Span spans = 2; }
  message Span {
    bytes trace = 1; bytes id = 2; bytes parent = 4; string name = 5; int32 kind = 6;
    fixed64 start = 7; fixed64 end = 8; repeated Attribute attributes = 9;
  }
  message Attribute { string key = 1; Value value = 2; }
  message Value { string text = 1; bool flag = 2; int64 whole = 3; double number = 4; }`;

export async function serve() {
  const Request = protobuf.parse(MESSAGES).root.lookupType('Request');
  let attempts = 0;
  await listen(PORTS.collector, (bytes, path) => {
    if (path === '/count') return attempts;
    for (const { scopes } of Request.decode(bytes).resources)
      for (const { spans } of scopes) attempts += spans.filter(({ name }) => name === 'attempt refunds').length;
    return {};
  });
}

export async function startCollector(servers) {
  const { pid } = await servers.start(served(import.meta.url));
  return {
    pid,
    env: { OTEL_EXPORTER_OTLP_ENDPOINT: urlOf('collector'), OTEL_TRACES_SAMPLER: 'always_on' },
    /** An exporter that falls behind drops spans, which would make tracing look cheap. */
    tracedCalls: () => jsonPoster(urlOf('collector'))('/count', {}),
  };
}
