# KEDA takes a user's name only by reference, and Strimzi's Secret has just the password.
apiVersion: v1
kind: ConfigMap
metadata:
  name: reach-scaler
data: { username: reach-scaler, sasl: scram_sha512, tls: enable }
---
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata:
  name: reach-scaler
spec:
  configMapTargetRef:
    - { parameter: username, name: reach-scaler, key: username }
    - { parameter: sasl, name: reach-scaler, key: sasl }
    - { parameter: tls, name: reach-scaler, key: tls }
  secretTargetRef:
    - { parameter: password, name: reach-scaler, key: password }
    - { parameter: ca, name: reach-cluster-ca-cert, key: ca.crt }
