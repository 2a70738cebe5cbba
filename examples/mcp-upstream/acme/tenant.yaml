roles:
  support:
    scopes: [everything.read]

agents:
  helpdesk:
    roles: [support]
