# One Secret per tenant. Each of its keys is a secret that the tenant's manifests may name.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      containers:
        - name: reach
          volumeMounts:
            - { name: tenant-acme, mountPath: /etc/reach/secrets/acme, readOnly: true }
      volumes:
        - name: tenant-acme
          secret: { secretName: tenant-acme, optional: true }
