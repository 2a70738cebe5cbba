roles:
  support:
    scopes: [crm.read]

agents:
  helpdesk:
    roles: [support]
