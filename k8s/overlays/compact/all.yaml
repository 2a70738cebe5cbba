apiVersion: apps/v1
kind: Deployment
metadata:
  name: reach-all
spec:
  replicas: 2
  selector:
    matchLabels: { app.kubernetes.io/name: agent-reach, app.kubernetes.io/component: all }
  template:
    metadata:
      labels: { app.kubernetes.io/component: all, agent-reach/gateway: 'true' }
    spec:
      containers:
        - name: reach
          args: [serve, all]
          env:
            - { name: REACH_KAFKA_USERNAME, value: reach-all }
            - name: REACH_KAFKA_PASSWORD
              valueFrom: { secretKeyRef: { name: reach-all, key: password } }
          resources:
            requests: { cpu: '1', memory: 1Gi }
            limits: { memory: 3Gi }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: reach-all
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app.kubernetes.io/name: agent-reach, app.kubernetes.io/component: all }
