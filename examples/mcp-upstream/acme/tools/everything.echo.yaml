name: everything.echo
version: 1.0.0
description: Echoes back the input string
category: read
auth_scopes:
  - everything.read
input_schema:
  type: object
  properties:
    message:
      type: string
      description: Message to echo
  required:
    - message
  $schema: http://json-schema.org/draft-07/schema#
backend: everything
mcp:
  tool: echo
  fingerprint: read:UeaNME30HAmpEybhNru0xU
