apiVersion: apps/v1
kind: Deployment
metadata:
  name: reach-memory
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: agent-reach, app.kubernetes.io/component: memory }
  template:
    metadata:
      labels: { app.kubernetes.io/component: memory }
    spec:
      containers:
        - name: reach
          args: [serve, memory]
          env:
            - { name: REACH_KAFKA_USERNAME, value: reach-memory }
            - name: REACH_KAFKA_PASSWORD
              valueFrom: { secretKeyRef: { name: reach-memory, key: password } }
          resources:
            requests: { cpu: 100m, memory: 384Mi }
            limits: { memory: 2Gi }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: reach-memory
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app.kubernetes.io/name: agent-reach, app.kubernetes.io/component: memory }
