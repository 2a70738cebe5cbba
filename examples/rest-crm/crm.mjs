// A CRM behind OAuth client credentials, which lists its contacts ten at a time.
import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';

const CLIENT = `Basic ${btoa('agent-reach:example-client-secret')}`;
const tokens = new Set();
const contacts = Array.from({ length: 25 }, (_, index) => ({
  id: index + 1,
  company: index % 5 ? 'Globex' : 'Initech',
}));

function answer({ url, headers }) {
  const { pathname, searchParams } = new URL(url, 'http://crm');
  if (pathname === '/oauth/token') {
    if (headers.authorization !== CLIENT) return [401, { error: 'invalid_client' }];
    const token = randomUUID();
    tokens.add(`Bearer ${token}`);
    return [200, { access_token: token, token_type: 'Bearer', expires_in: 3600 }];
  }
  if (!tokens.has(headers.authorization)) return [401, { error: 'invalid_token' }];
  const found = contacts.filter(
    ({ company, id }) => company === searchParams.get('company') && id > Number(searchParams.get('after')),
  );
  return [200, { data: found.slice(0, 10), next_cursor: found.length > 10 ? found[9].id : null }];
}

const server = createServer((request, response) => {
  const [status, body] = answer(request);
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}).listen(Number(process.argv[2] ?? 8711), '127.0.0.1', () =>
  console.log(`The CRM is at 127.0.0.1:${server.address().port}`),
);
