# For the OpenTelemetry Collector's contrib build. It keeps every failure and write, and a tenth of the other traces.
# Run one replica: a trace is judged whole, so all its spans must come to the same collector.
receivers:
  otlp:
    protocols:
      grpc: { endpoint: '0.0.0.0:4317' }
      http: { endpoint: '0.0.0.0:4318' }

processors:
  memory_limiter: { check_interval: 1s, limit_percentage: 80, spike_limit_percentage: 20 }
  tail_sampling:
    decision_wait: 30s
    # Traces a second, times decision_wait.
    num_traces: 100000
    # So that an approval or a notification that comes hours later still joins its trace.
    decision_cache: { sampled_cache_size: 1000000 }
    policies:
      - { name: failures, type: status_code, status_code: { status_codes: [ERROR] } }
      - { name: refusals, type: string_attribute, string_attribute: { key: reach.status, values: [rejected] } }
      - { name: writes, type: boolean_attribute, boolean_attribute: { key: reach.write, value: true } }
      - { name: a-tenth, type: probabilistic, probabilistic: { sampling_percentage: 10 } }
  # An agent's trace may be judged on its first reads, and write or fail minutes later. So the spans that say so go
  # round the sampling, and are taken out behind it, or they would be exported twice. A filter drops what it matches.
  filter/only-notable:
    traces:
      span:
        - status.code != STATUS_CODE_ERROR and attributes["reach.status"] != "rejected" and attributes["reach.write"] != true
  filter/without-notable:
    traces:
      span:
        - status.code == STATUS_CODE_ERROR or attributes["reach.status"] == "rejected" or attributes["reach.write"] == true
  batch: {}

exporters:
  otlp:
    endpoint: ${env:TRACE_BACKEND:-jaeger:4317}
    tls: { insecure: true }

extensions:
  health_check: { endpoint: '0.0.0.0:13133' }

service:
  extensions: [health_check]
  pipelines:
    traces/sampled:
      receivers: [otlp]
      processors: [memory_limiter, tail_sampling, filter/without-notable, batch]
      exporters: [otlp]
    traces/notable:
      receivers: [otlp]
      processors: [memory_limiter, filter/only-notable, batch]
      exporters: [otlp]
