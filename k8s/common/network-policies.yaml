# Services never dial each other: all that passes between them goes through Kafka, PostgreSQL and Redis.
# This one also denies Agent-Reach's pods whatever no policy allows.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: reach-database
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: agent-reach }
  policyTypes: [Ingress, Egress]
  egress:
    - ports:
        - { port: 53, protocol: UDP }
        - { port: 53, protocol: TCP }
        - port: 5432
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: reach-services
spec:
  podSelector:
    matchLabels: { app.kubernetes.io/name: agent-reach }
    matchExpressions:
      - { key: app.kubernetes.io/component, operator: NotIn, values: [migrate] }
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - namespaceSelector: { matchLabels: { agent-reach/metrics-access: 'true' } }
      ports: [{ port: metrics }]
  egress:
    - to:
        - podSelector: { matchLabels: { strimzi.io/cluster: reach } }
      ports: [{ port: 9093 }]
    # Redis
    - ports: [{ port: 6379 }]
    # A collector of traces
    - to:
        - namespaceSelector: { matchLabels: { agent-reach/metrics-access: 'true' } }
      ports: [{ port: 4317 }, { port: 4318 }]
    # Backends, models, issuers, chat and mail on the internet. Private ones need a policy of their own.
    - to:
        - ipBlock:
            cidr: 0.0.0.0/0
            except: [10.0.0.0/8, 100.64.0.0/10, 169.254.0.0/16, 172.16.0.0/12, 192.168.0.0/16]
        - ipBlock: { cidr: '2000::/3' }
      ports: [{ port: 443 }, { port: 465 }, { port: 587 }]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: reach-gateway
spec:
  podSelector:
    matchLabels: { agent-reach/gateway: 'true' }
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector: { matchLabels: { agent-reach/gateway-access: 'true' } }
      ports: [{ port: http }]
