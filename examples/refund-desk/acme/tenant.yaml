roles:
  viewer:
    scopes: [order.read]
  support:
    scopes: [order.read, refund.read, refund.write]
  finance:
    scopes: [order.read, order.cost]
  supervisor:
    scopes: [reach.approve, reach.audit]
  admin:
    scopes: [reach.admin]

agents:
  helpdesk:
    roles: [support]
  reporting:
    roles: [viewer]
  accounting:
    roles: [finance]
  console:
    roles: [admin, supervisor, support]
    require_user: true
