# A private backend must be allowed twice: here, and in REACH_ALLOWED_NETWORKS.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: reach-private-backends
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: agent-reach }
    matchExpressions:
      - { key: app.kubernetes.io/component, operator: In, values: [executor, all] }
  policyTypes: [Egress]
  egress:
    - to: [{ ipBlock: { cidr: 10.20.0.0/16 } }]
      ports: [{ port: 443 }]
