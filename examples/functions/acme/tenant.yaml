roles:
  support:
    scopes: [voucher.read, voucher.write]

agents:
  helpdesk:
    roles: [support]
