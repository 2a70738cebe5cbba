name: voucher.balance
version: 1.0.0
description: Use to see what is left on a voucher.
category: read
auth_scopes:
  - voucher.read
input_schema:
  $schema: https://json-schema.org/draft/2020-12/schema
  type: object
  properties:
    code:
      type: string
  required:
    - code
output_schema:
  $schema: https://json-schema.org/draft/2020-12/schema
  type: object
  properties:
    cents:
      type: number
  required:
    - cents
  additionalProperties: false
errors:
  - when: status == 422 && body.error == "no_such_voucher"
    type: no_such_voucher
    message: No voucher has this code.
example_arguments:
  - code: WELCOME
backend: vouchers
function:
  name: voucher.balance
