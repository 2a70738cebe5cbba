- name: stock.get
  version: 1.0.0
  description: Use to see how many of an article are available, and in which bins.
  category: read
  auth_scopes: [stock.read]
  input_schema:
    type: object
    properties:
      sku: { type: string }
    required: [sku]
  output_schema: # it also says which text is a number, and which element is a list
    type: object
    properties:
      sku: { type: string }
      available: { type: integer }
      bin: { type: array, items: { type: string } }
  example_arguments: [{ sku: '0042' }]
  backend: erp
  soap: { operation: GetStock, action: urn:example:erp/GetStock }

- name: stock.reserve
  version: 1.0.0
  description: Use to set goods aside for a customer.
  category: write
  risk_level: low
  auth_scopes: [stock.write]
  input_schema:
    type: object
    properties: # in the order of the WSDL's sequence
      sku: { type: string }
      quantity: { type: integer, minimum: 1 }
      note: { type: string }
    required: [sku, quantity]
  output_schema:
    type: object
    properties:
      left: { type: integer }
  resource: article/{sku}
  errors:
    - when: body.fault.message == 'OUT_OF_STOCK'
      type: out_of_stock
      message: There are not that many in stock. Nothing was reserved.
  backend: erp
  soap: { operation: Reserve, action: urn:example:erp/Reserve }
