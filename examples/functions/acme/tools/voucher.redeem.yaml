name: voucher.redeem
version: 1.0.0
description: Use when a customer wants to pay with gift credit.
category: write
risk_level: low
auth_scopes:
  - voucher.write
input_schema:
  $schema: https://json-schema.org/draft/2020-12/schema
  type: object
  properties:
    code:
      type: string
    cents:
      type: number
      exclusiveMinimum: 0
  required:
    - code
    - cents
output_schema:
  $schema: https://json-schema.org/draft/2020-12/schema
  type: object
  properties:
    cents:
      type: number
    by:
      type: string
  required:
    - cents
    - by
  additionalProperties: false
errors:
  - when: status == 422 && body.error == "not_covered"
    type: not_covered
    message: The voucher does not cover this amount.
resource: voucher/{code}
backend: vouchers
function:
  name: voucher.redeem
