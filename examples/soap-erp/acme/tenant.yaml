roles:
  support:
    scopes: [stock.read, stock.write]

agents:
  helpdesk:
    roles: [support]
