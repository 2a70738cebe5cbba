# Merged into every ScaledObject.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: any
spec:
  # Never zero: approvals, retries and timeouts fall due without any message arriving.
  minReplicaCount: 2
  # A topic's partitions. More replicas would have nothing to read.
  maxReplicaCount: 6
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        # Each change rebalances the group, so shrink slowly.
        scaleDown:
          stabilizationWindowSeconds: 600
          policies: [{ type: Pods, value: 1, periodSeconds: 120 }]
