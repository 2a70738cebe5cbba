# For development: every port is on loopback, and no server has a password.
#   docker compose -f deploy/compose.yaml up                            the servers and ports of `npm run servers start`
#   docker compose -f deploy/compose.yaml --profile stack up --build    also the services, Jaeger, Prometheus and Grafana
name: agent-reach

x-image: &image
  profiles: [stack]
  build: { context: .., dockerfile: deploy/Dockerfile }
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]

x-settings: &settings
  REACH_KAFKA_BROKERS: kafka:9092
  REACH_DATABASE_URL: postgres://reach@postgres:5432/postgres
  REACH_REDIS_URL: redis://valkey:6379
  REACH_PUBLIC_URL: http://127.0.0.1:8700
  REACH_ALLOWED_NETWORKS: 127.0.0.1
  REACH_METRICS_PORT: 9464
  OTEL_EXPORTER_OTLP_ENDPOINT: http://collector:4318
  OTEL_TRACES_SAMPLER: always_on

x-service: &service
  <<: *image
  environment: *settings
  restart: on-failure
  stop_grace_period: 60s
  depends_on:
    kafka: { condition: service_healthy }
    postgres: { condition: service_healthy }
    valkey: { condition: service_healthy }
  healthcheck:
    test: [CMD, node, -e, "fetch('http://127.0.0.1:8700/readyz').then(({ ok }) => process.exit(ok ? 0 : 1))"]
    interval: 10s
    start_period: 60s

services:
  kafka:
    image: apache/kafka:4.4.0
    ports: ['127.0.0.1:19092:19092']
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:19093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_LISTENERS: PLAINTEXT://:19092,CONTAINERS://:9092,CONTROLLER://localhost:19093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://127.0.0.1:19092,CONTAINERS://kafka:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: PLAINTEXT:PLAINTEXT,CONTAINERS:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: 'false'
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
    volumes: [kafka:/var/lib/kafka/data]
    healthcheck:
      test: /opt/kafka/bin/kafka-topics.sh --bootstrap-server 127.0.0.1:19092 --list
      interval: 10s
      retries: 12

  postgres:
    image: pgvector/pgvector:pg18
    ports: ['127.0.0.1:15432:5432']
    environment:
      POSTGRES_USER: reach
      POSTGRES_DB: postgres
      POSTGRES_HOST_AUTH_METHOD: trust
    volumes: [postgres:/var/lib/postgresql]
    healthcheck:
      test: pg_isready -h 127.0.0.1 -U reach -d postgres
      interval: 2s
      retries: 30

  valkey:
    image: valkey/valkey:9
    ports: ['127.0.0.1:16379:6379']
    command: [valkey-server, --save, '']
    healthcheck:
      test: valkey-cli ping
      interval: 2s

  gateway:
    <<: *service
    command: [serve, gateway, --workspace, examples/refund-desk]
    ports: ['127.0.0.1:8700:8700']
  router: { <<: *service, command: [serve, router] }
  permission: { <<: *service, command: [serve, permission] }
  executor: { <<: *service, command: [serve, executor] }
  memory: { <<: *service, command: [serve, memory] }
  delivery: { <<: *service, command: [serve, delivery] }

  # The example's backend listens on loopback, so it shares the executor's.
  shop:
    <<: *image
    entrypoint: [node, examples/refund-desk/shop.mjs]
    network_mode: service:executor
    init: true

  collector:
    profiles: [stack]
    image: otel/opentelemetry-collector-contrib:0.139.0
    volumes: [./otel-collector.yaml:/etc/otelcol-contrib/config.yaml:ro]
    depends_on: [jaeger]

  jaeger:
    profiles: [stack]
    image: jaegertracing/jaeger:2.12.0
    ports: ['127.0.0.1:16686:16686']

  prometheus:
    profiles: [stack]
    image: prom/prometheus:v3.5.0
    ports: ['127.0.0.1:9090:9090']
    volumes:
      - ./compose/prometheus.yaml:/etc/prometheus/prometheus.yml:ro
      - ./prometheus/rules.yaml:/etc/prometheus/rules.yaml:ro

  grafana:
    profiles: [stack]
    image: grafana/grafana:12.2.0
    ports: ['127.0.0.1:3000:3000']
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: 'true'
      GF_ANALYTICS_REPORTING_ENABLED: 'false'
      GF_ANALYTICS_CHECK_FOR_UPDATES: 'false'
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/reach/dashboard.json
    volumes:
      - ./compose/grafana-sources.yaml:/etc/grafana/provisioning/datasources/reach.yaml:ro
      - ./compose/grafana-dashboards.yaml:/etc/grafana/provisioning/dashboards/reach.yaml:ro
      - ./grafana/dashboard.json:/etc/grafana/reach/dashboard.json:ro

volumes:
  kafka:
  postgres:
