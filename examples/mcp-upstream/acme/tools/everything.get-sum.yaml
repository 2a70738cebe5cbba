name: everything.get-sum
version: 1.0.0
description: Returns the sum of two numbers
category: read
auth_scopes:
  - everything.read
input_schema:
  type: object
  properties:
    a:
      type: number
      description: First number
    b:
      type: number
      description: Second number
  required:
    - a
    - b
  $schema: http://json-schema.org/draft-07/schema#
backend: everything
mcp:
  tool: get-sum
  fingerprint: read:Wcn9Ymeku9EwUEs62CdUuC
