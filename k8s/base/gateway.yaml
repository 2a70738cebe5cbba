apiVersion: apps/v1
kind: Deployment
metadata:
  name: reach-gateway
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: agent-reach, app.kubernetes.io/component: gateway }
  template:
    metadata:
      labels: { app.kubernetes.io/component: gateway, agent-reach/gateway: 'true' }
    spec:
      containers:
        - name: reach
          args: [serve, gateway]
          env:
            - { name: REACH_KAFKA_USERNAME, value: reach-gateway }
            - name: REACH_KAFKA_PASSWORD
              valueFrom: { secretKeyRef: { name: reach-gateway, key: password } }
          resources:
            requests: { cpu: 250m, memory: 384Mi }
            limits: { memory: 1Gi }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: reach-gateway
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app.kubernetes.io/name: agent-reach, app.kubernetes.io/component: gateway }
