crm:
  type: http
  url: http://127.0.0.1:8711
  auth:
    type: client_credentials
    token_url: http://127.0.0.1:8711/oauth/token
    client_id: agent-reach
    client_secret: { secret: crm-client-secret }
    scopes: [contacts.read]
