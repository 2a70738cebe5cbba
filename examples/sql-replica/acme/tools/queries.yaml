- name: customer.find
  version: 1.0.0
  description: Use to find a customer by a part of its name.
  category: read
  auth_scopes: [order.read]
  input_schema:
    type: object
    properties:
      name: { type: string }
    required: [name]
  example_arguments: [{ name: glob }]
  backend: replica
  sql:
    query: SELECT * FROM customers WHERE name ILIKE :name ORDER BY name
    match: { name: contains }

- name: order.list
  version: 1.0.0
  description: Use to list the latest orders that one buyer has placed, newest first.
  category: read
  auth_scopes: [order.read]
  input_schema:
    type: object
    properties:
      customer_id: { type: integer }
      stage: { enum: [P, S, R], description: 'P paid, S shipped, R returned' }
    required: [customer_id]
  example_arguments: [{ customer_id: 2 }]
  backend: replica
  sql:
    query: |
      SELECT id, stage, total_cents, placed_on
      FROM orders
      WHERE customer_id = :customer_id AND (:stage::text IS NULL OR stage = :stage)
      ORDER BY placed_on DESC
    max_rows: 10
