name: refund.create
version: 1.0.0
description: Use to pay a customer back for an order, up to 50.00.
examples: [refund this order, 给这个订单退款]
category: write
risk_level: medium
auth_scopes: [refund.write]
input_schema:
  type: object
  properties:
    order_id: { type: string, pattern: '^A-[0-9]{6}$' }
    cents: { type: integer, minimum: 1, maximum: 5000 }
    reason: { type: string, maxLength: 200 }
  required: [order_id, cents, reason]
inject:
  issued_by: caller.agent # added here, never accepted from the caller
resource: 'order/{order_id}' # one write to an order at a time
execution:
  idempotent_key: order_id+cents # the same refund within 5 minutes is a repeat
approval:
  when: args.cents > 3000 # a supervisor decides on these
errors:
  - when: status == 409 && body.error == "over_total"
    type: over_total
    message: Refunds can't add up to more than the order's total.
reconcile: # if the answer is lost, this read can prove that the refund was paid
  tool: order.get
  arguments: { order_id: args.order_id }
  succeeded: key in body.refund_references
backend: shop
http: { method: POST, path: '/orders/{order_id}/refunds' }
reply:
  en: 'Refund {{ output.refund_id }} has been paid for order {{ args.order_id }}.'
  zh: '订单 {{ args.order_id }} 的退款 {{ output.refund_id }} 已支付。'
