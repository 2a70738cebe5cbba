roles:
  support:
    scopes: [handbook.read]

agents:
  helpdesk:
    roles: [support]
