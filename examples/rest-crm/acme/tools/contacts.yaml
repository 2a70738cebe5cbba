name: contact.list
version: 1.0.0
description: Use to list everyone we know at a company.
category: read
auth_scopes: [crm.read]
input_schema:
  type: object
  properties:
    company: { type: string }
  required: [company]
example_arguments: [{ company: Globex }]
backend: crm
http: { method: GET, path: /contacts }
pagination: { style: cursor, items: /data, next: /next_cursor, argument: after }
