name: refund.explain
version: 1.0.0
description: Use when someone asks about the status of a refund, or why it is unpaid, late or rejected.
examples: [why is my refund still unpaid, 退款为什么还没到账]
category: read
auth_scopes: [refund.read]
input_schema:
  type: object
  properties:
    refund_id: { type: string, pattern: '^R-[0-9]{5}$' }
  required: [refund_id]

steps:
  refund: # these two run side by side
    tool: refund.get
    arguments: { refund_id: args.refund_id }
  history:
    tool: refund.history
    arguments: { refund_id: args.refund_id }
  rejection:
    after: [refund]
    when: steps.refund.output.status == "rejected"
    tool: refund.rejection
    arguments: { refund_id: args.refund_id }

reply:
  en: >-
    {% assign latest = steps.history.output.events | last %}
    Refund {{ args.refund_id }} is {{ steps.refund.output.status }}, as of {{ latest.date }}.
    {% if steps.rejection.status == "succeeded" %}The reason: {{ steps.rejection.output.reason.en }}{% endif %}
  zh: >-
    {% assign latest = steps.history.output.events | last %}
    截至 {{ latest.date }}，退款 {{ args.refund_id }}
    {% case steps.refund.output.status %}{% when "paid" %}已支付{% when "rejected" %}已被拒绝{% else %}仍在审核{% endcase %}。{% if
    steps.rejection.status == "succeeded" %}原因：{{ steps.rejection.output.reason.zh }}{% endif %}
