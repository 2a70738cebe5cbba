apiVersion: batch/v1
kind: Job
metadata:
  name: reach-migrate
  labels: { app.kubernetes.io/component: migrate }
spec:
  backoffLimit: 3
  activeDeadlineSeconds: 1800
  # A Job can't be changed, so it makes room for the next release's.
  ttlSecondsAfterFinished: 600
  template:
    metadata:
      labels: { app.kubernetes.io/component: migrate }
    spec:
      restartPolicy: Never
      containers:
        - name: reach
          args: [migrate]
          env:
            - name: REACH_DATABASE_URL
              valueFrom: { secretKeyRef: { name: reach-servers, key: database-url } }
          resources:
            requests: { cpu: 100m, memory: 256Mi }
            limits: { memory: 512Mi }
