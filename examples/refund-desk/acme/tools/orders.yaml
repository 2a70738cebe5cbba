name: order.get
version: 1.0.0
description: Use when someone asks where an order is or what it cost. Changes nothing.
examples: [where is my parcel, 订单到哪了]
category: read
auth_scopes: [order.read]
input_schema:
  type: object
  properties:
    order_id: { type: string, pattern: '^A-[0-9]{6}$' }
  required: [order_id]
output_schema:
  type: object
  properties:
    status: { type: string, enum: [paid, shipped, delivered] }
    total_cents: { type: integer }
    cost_cents: { type: integer }
    refund_references: { type: array, items: { type: string } }
  required: [status, total_cents]
mask:
  /cost_cents: order.cost # only callers with this scope see it
backend: shop
http: { method: GET, path: '/orders/{order_id}' }
reply: # what an ask tells the user
  en: 'Order {{ args.order_id }} is {{ output.status }}.'
  zh: '订单 {{ args.order_id }} 的状态是 {{ output.status }}。'
