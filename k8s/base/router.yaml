apiVersion: apps/v1
kind: Deployment
metadata:
  name: reach-router
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: agent-reach, app.kubernetes.io/component: router }
  template:
    metadata:
      labels: { app.kubernetes.io/component: router }
    spec:
      containers:
        - name: reach
          args: [serve, router]
          env:
            - { name: REACH_KAFKA_USERNAME, value: reach-router }
            - name: REACH_KAFKA_PASSWORD
              valueFrom: { secretKeyRef: { name: reach-router, key: password } }
          resources:
            requests: { cpu: 500m, memory: 512Mi }
            limits: { memory: 2Gi }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: reach-router
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app.kubernetes.io/name: agent-reach, app.kubernetes.io/component: router }
