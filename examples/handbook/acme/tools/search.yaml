name: handbook.search
version: 1.0.0
description: Use to look up our policies on returns and shipping. Cite each passage's source.
category: read
auth_scopes: [handbook.read]
input_schema:
  type: object
  properties:
    query: { type: string, maxLength: 1000 }
    limit: { type: integer, minimum: 1, maximum: 10 }
  required: [query]
example_arguments: [{ query: refund to a card }]
backend: handbook
documents: { limit: 3 }
