// The backend, in a process of its own. It answers at once, and counts what it receives.
import { createServer } from 'node:http';

const note = 'x'.repeat(200);
const counts = { hits: 0, hung: 0 };
const keys = new Set();

const server = createServer((request, response) => {
  let body = '';
  request.setEncoding('utf8').on('data', (chunk) => (body += chunk));
  request.on('end', () => {
    const { url, headers } = request;
    if (url.startsWith('/hang')) {
      counts.hung++;
      return;
    }
    const key = headers['idempotency-key'];
    if (key) {
      counts.hits++;
      keys.add(key);
    }
    response.statusCode = url.startsWith('/flaky') && Math.random() < 0.2 ? 503 : 200;
    response.setHeader('content-type', 'application/json');
    const answer = { key, orderId: body ? JSON.parse(body).orderId : undefined, status: 'refunded', note };
    response.end(JSON.stringify(url === '/count' ? { ...counts, keys: keys.size } : answer));
  });
});
server.keepAliveTimeout = 120_000;
server.listen({ port: 0, host: '127.0.0.1', backlog: 4096 }, () => process.send(server.address().port));
process.on('disconnect', () => process.exit());
