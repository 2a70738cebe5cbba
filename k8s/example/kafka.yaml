# The Kafka cluster that the manifests expect: named `reach`, with TLS and SCRAM on port 9093, and ACLs.
apiVersion: kafka.strimzi.io/v1
kind: Kafka
metadata:
  name: reach
spec:
  kafka:
    listeners:
      - { name: tls, port: 9093, type: internal, tls: true, authentication: { type: scram-sha-512 } }
    authorization: { type: simple }
    config:
      auto.create.topics.enable: false
      default.replication.factor: 3
      min.insync.replicas: 2
      offsets.topic.replication.factor: 3
  entityOperator: { topicOperator: {}, userOperator: {} }
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaNodePool
metadata:
  name: nodes
  labels: { strimzi.io/cluster: reach }
spec:
  replicas: 3
  roles: [controller, broker]
  storage: { type: persistent-claim, size: 100Gi, deleteClaim: false }
  resources:
    requests: { cpu: '1', memory: 4Gi }
    limits: { memory: 4Gi }
