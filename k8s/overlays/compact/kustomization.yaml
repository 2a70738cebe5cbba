# All services in one Deployment, where they hand over in memory.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: agent-reach
resources: [all.yaml]
components: [../../common]
