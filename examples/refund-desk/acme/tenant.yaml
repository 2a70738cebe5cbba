roles:
  viewer:
    scopes: [order.read]
  support:
    scopes: [order.read, refund.write]
  finance:
    scopes: [order.read, order.cost]

agents:
  helpdesk:
    roles: [support]
  reporting:
    roles: [viewer]
  accounting:
    roles: [finance]
