apiVersion: v1
kind: Service
metadata:
  name: reach-gateway
spec:
  selector: { agent-reach/gateway: 'true' }
  ports:
    - { name: http, port: 8700, targetPort: http }
