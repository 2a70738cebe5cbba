name: everything.get-structured-content
version: 1.0.0
description: Returns structured content along with an output schema for client
  data validation
category: read
auth_scopes:
  - everything.read
input_schema:
  type: object
  properties:
    location:
      type: string
      enum:
        - New York
        - Chicago
        - Los Angeles
      description: Choose city
  required:
    - location
  $schema: http://json-schema.org/draft-07/schema#
output_schema:
  type: object
  properties:
    temperature:
      type: number
      description: Temperature in celsius
    conditions:
      type: string
      description: Weather conditions description
    humidity:
      type: number
      description: Humidity percentage
  required:
    - temperature
    - conditions
    - humidity
  $schema: http://json-schema.org/draft-07/schema#
  additionalProperties: false
backend: everything
mcp:
  tool: get-structured-content
  fingerprint: read:tPJX4GLdqJKdIui0GJ3TXc
