# An installation of your own. Copy this folder, and change what it names.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: agent-reach
resources: [../overlays/production, kafka.yaml, private-backends.yaml]

images:
  - { name: agent-reach, newName: registry.example.com/agent-reach, newTag: 0.1.0 }

configMapGenerator:
  - name: reach-settings
    behavior: merge
    literals:
      - REACH_PUBLIC_URL=https://reach.example.com
      - REACH_ALLOWED_NETWORKS=10.20.0.0/16
      - OTEL_EXPORTER_OTLP_ENDPOINT=http://otel-collector.monitoring.svc:4318
      # The collector samples, once it has seen how a request ended.
      - OTEL_TRACES_SAMPLER=always_on

patches:
  - path: tenant-secrets.yaml
    target: { kind: Deployment }
