- name: refund.get
  version: 1.0.0
  description: Use to read a refund's record, with its order and its amount.
  category: read
  auth_scopes: [refund.read]
  input_schema: &refund
    type: object
    properties:
      refund_id: { type: string, pattern: '^R-[0-9]{5}$' }
    required: [refund_id]
  backend: shop
  http: { method: GET, path: '/refunds/{refund_id}' }

- name: refund.history
  version: 1.0.0
  description: Use to list the events in a refund's history, oldest first.
  category: read
  auth_scopes: [refund.read]
  input_schema: *refund
  backend: shop
  http: { method: GET, path: '/refunds/{refund_id}/history' }

- name: refund.rejection
  version: 1.0.0
  description: Use to read the reviewer's note on a refund that is known to be rejected.
  category: read
  auth_scopes: [refund.read]
  input_schema: *refund
  backend: shop
  http: { method: GET, path: '/refunds/{refund_id}/rejection' }
