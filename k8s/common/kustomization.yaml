# What the base and the compact overlay share: everything but the choice of Deployments.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

resources: [namespace.yaml, service.yaml, migrate.yaml, network-policies.yaml]

configMapGenerator:
  - name: reach-settings
    literals:
      - REACH_HOST=0.0.0.0
      - REACH_PORT=8700
      - REACH_METRICS_PORT=9464
      # In full, because KEDA reads it from another namespace.
      - REACH_KAFKA_BROKERS=reach-kafka-bootstrap.agent-reach.svc:9093
      - REACH_KAFKA_CA_FILE=/etc/reach/kafka/ca.crt
      - REACH_SECRETS_DIR=/etc/reach/secrets
      - REACH_MODEL_CACHE=/tmp/models

patches:
  - path: service-pod.yaml
    target: { kind: Deployment }
  - path: restricted-pod.yaml
    target: { kind: Deployment|Job }

labels:
  - pairs: { app.kubernetes.io/name: agent-reach }
    includeSelectors: false
    includeTemplates: true
