# The same servers and ports as `deploy/local/servers.js start`, for those who have Docker. Loopback only, for development.
name: agent-reach

services:
  kafka:
    image: apache/kafka:4.2.0
    ports: ['127.0.0.1:19092:19092']
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:19093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_LISTENERS: PLAINTEXT://:19092,CONTROLLER://localhost:19093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://127.0.0.1:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT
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

volumes:
  kafka:
  postgres:
