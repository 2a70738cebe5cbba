# Merged into every Deployment.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  template:
    metadata:
      annotations: { prometheus.io/scrape: 'true', prometheus.io/port: '9464' }
    spec:
      # The pause before SIGTERM, and the 45 s in which a process finishes and records the writes that it has sent.
      terminationGracePeriodSeconds: 60
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: { matchLabels: { app.kubernetes.io/name: agent-reach } }
          matchLabelKeys: [pod-template-hash]
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: { matchLabels: { app.kubernetes.io/name: agent-reach } }
          matchLabelKeys: [pod-template-hash]
      containers:
        - name: reach
          ports:
            - { name: http, containerPort: 8700 }
            - { name: metrics, containerPort: 9464 }
          envFrom:
            - configMapRef: { name: reach-settings }
          env:
            - name: REACH_DATABASE_URL
              valueFrom: { secretKeyRef: { name: reach-servers, key: database-url } }
            - name: REACH_REDIS_URL
              valueFrom: { secretKeyRef: { name: reach-servers, key: redis-url } }
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 150
          # Slow to give up: a kill can leave a write `unknown`.
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 5
            timeoutSeconds: 3
          lifecycle:
            # Lets load balancers forget the pod before it stops listening.
            preStop: { sleep: { seconds: 5 } }
          volumeMounts:
            - { name: kafka-ca, mountPath: /etc/reach/kafka, readOnly: true }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - name: kafka-ca
          secret: { secretName: reach-cluster-ca-cert }
        - name: tmp
          emptyDir: { sizeLimit: 2Gi }
