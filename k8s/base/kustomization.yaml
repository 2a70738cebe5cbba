# A Deployment per service. They set no replicas, so that applying them again never undoes an autoscaler's choice.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: agent-reach
resources: [gateway.yaml, router.yaml, permission.yaml, executor.yaml, memory.yaml, delivery.yaml]
components: [../common]
