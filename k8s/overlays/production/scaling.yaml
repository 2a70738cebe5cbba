# Lag includes the calls in progress, so the threshold is above a tenant's 512 in flight.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: reach-gateway
spec:
  scaleTargetRef: { name: reach-gateway }
  triggers:
    - { type: cpu, metricType: AverageValue, metadata: { value: 600m } }
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: reach-router
spec:
  scaleTargetRef: { name: reach-router }
  triggers:
    - type: kafka
      authenticationRef: { name: reach-scaler }
      metadata:
        bootstrapServersFromEnv: REACH_KAFKA_BROKERS
        consumerGroup: reach-router
        topic: reach-internal.router
        lagThreshold: '1000'
        excludePersistentLag: 'true'
        offsetResetPolicy: earliest
        version: 3.6.0
    # With no topic it is all that the group reads: every tenant's requests.
    - type: kafka
      authenticationRef: { name: reach-scaler }
      metadata:
        bootstrapServersFromEnv: REACH_KAFKA_BROKERS
        consumerGroup: reach-requests
        lagThreshold: '1000'
        excludePersistentLag: 'true'
        offsetResetPolicy: earliest
        version: 3.6.0
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: reach-permission
spec:
  scaleTargetRef: { name: reach-permission }
  triggers:
    - type: kafka
      authenticationRef: { name: reach-scaler }
      metadata:
        bootstrapServersFromEnv: REACH_KAFKA_BROKERS
        consumerGroup: reach-permission
        topic: reach-internal.permission
        lagThreshold: '1000'
        excludePersistentLag: 'true'
        offsetResetPolicy: earliest
        version: 3.6.0
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: reach-executor
spec:
  scaleTargetRef: { name: reach-executor }
  triggers:
    - type: kafka
      authenticationRef: { name: reach-scaler }
      metadata:
        bootstrapServersFromEnv: REACH_KAFKA_BROKERS
        consumerGroup: reach-executor
        topic: reach-internal.executor
        lagThreshold: '1000'
        excludePersistentLag: 'true'
        offsetResetPolicy: earliest
        version: 3.6.0
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: reach-memory
spec:
  scaleTargetRef: { name: reach-memory }
  triggers:
    - type: kafka
      authenticationRef: { name: reach-scaler }
      metadata:
        bootstrapServersFromEnv: REACH_KAFKA_BROKERS
        consumerGroup: reach-memory
        topic: reach-internal.memory
        lagThreshold: '1000'
        excludePersistentLag: 'true'
        offsetResetPolicy: earliest
        version: 3.6.0
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: reach-delivery
spec:
  scaleTargetRef: { name: reach-delivery }
  triggers:
    - type: kafka
      authenticationRef: { name: reach-scaler }
      metadata:
        bootstrapServersFromEnv: REACH_KAFKA_BROKERS
        consumerGroup: reach-delivery
        topic: reach-internal.delivery
        lagThreshold: '1000'
        excludePersistentLag: 'true'
        offsetResetPolicy: earliest
        version: 3.6.0
