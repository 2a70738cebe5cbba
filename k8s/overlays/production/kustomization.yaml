# The base with at least two replicas of each service, and more when KEDA sees them fall behind.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: agent-reach
resources: [../../base, scaler-login.yaml, scaling.yaml]
patches:
  - path: replicas.yaml
    target: { kind: ScaledObject }
