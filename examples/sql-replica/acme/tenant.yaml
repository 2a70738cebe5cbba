roles:
  support:
    scopes: [order.read]

agents:
  helpdesk:
    roles: [support]
