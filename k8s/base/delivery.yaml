apiVersion: apps/v1
kind: Deployment
metadata:
  name: reach-delivery
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: agent-reach, app.kubernetes.io/component: delivery }
  template:
    metadata:
      labels: { app.kubernetes.io/component: delivery }
    spec:
      containers:
        - name: reach
          args: [serve, delivery]
          env:
            - { name: REACH_KAFKA_USERNAME, value: reach-delivery }
            - name: REACH_KAFKA_PASSWORD
              valueFrom: { secretKeyRef: { name: reach-delivery, key: password } }
          resources:
            requests: { cpu: 100m, memory: 384Mi }
            limits: { memory: 1Gi }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: reach-delivery
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app.kubernetes.io/name: agent-reach, app.kubernetes.io/component: delivery }
