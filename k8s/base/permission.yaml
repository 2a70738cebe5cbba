apiVersion: apps/v1
kind: Deployment
metadata:
  name: reach-permission
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: agent-reach, app.kubernetes.io/component: permission }
  template:
    metadata:
      labels: { app.kubernetes.io/component: permission }
    spec:
      containers:
        - name: reach
          args: [serve, permission]
          env:
            - { name: REACH_KAFKA_USERNAME, value: reach-permission }
            - name: REACH_KAFKA_PASSWORD
              valueFrom: { secretKeyRef: { name: reach-permission, key: password } }
          resources:
            requests: { cpu: 250m, memory: 384Mi }
            limits: { memory: 1Gi }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: reach-permission
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app.kubernetes.io/name: agent-reach, app.kubernetes.io/component: permission }
