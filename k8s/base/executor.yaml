apiVersion: apps/v1
kind: Deployment
metadata:
  name: reach-executor
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: agent-reach, app.kubernetes.io/component: executor }
  template:
    metadata:
      labels: { app.kubernetes.io/component: executor }
    spec:
      containers:
        - name: reach
          args: [serve, executor]
          env:
            - { name: REACH_KAFKA_USERNAME, value: reach-executor }
            - name: REACH_KAFKA_PASSWORD
              valueFrom: { secretKeyRef: { name: reach-executor, key: password } }
          resources:
            requests: { cpu: 500m, memory: 512Mi }
            limits: { memory: 2Gi }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: reach-executor
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app.kubernetes.io/name: agent-reach, app.kubernetes.io/component: executor }
