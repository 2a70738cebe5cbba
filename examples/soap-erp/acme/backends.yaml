erp:
  type: soap
  url: http://127.0.0.1:8712/erp
  namespace: urn:example:erp
  ws_security: { username: agent-reach, password: { secret: erp-password } }
