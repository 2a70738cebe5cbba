import { once } from 'node:events';
import { createServer } from 'node:http';
import { Pool } from 'undici';
import { HOST } from '../../../deploy/local/recipes.js';

/** Posts JSON over connections that are kept open. */
export function jsonPoster(origin: string) {
  const pool = new Pool(origin);
  return async (path: string, value: unknown, more = {}) => {
    const headers = { 'content-type': 'application/json', ...more };
    const { statusCode, body } = await pool.request({ method: 'POST', path, headers, body: JSON.stringify(value) });
    if (statusCode >= 300) throw new Error(`${path} answered ${statusCode}: ${await body.text()}`);
    return body.json();
  };
}

/** Answers with the JSON of what `answer` makes of a request's bytes. */
export async function listen(port: number, answer: (bytes: Buffer, path: string) => unknown) {
  const server = createServer({ keepAliveTimeout: 120_000 }, (request, response) => {
    const chunks = [];
    const respond = async () => {
      const value = await answer(Buffer.concat(chunks), request.url);
      response.setHeader('content-type', 'application/json').end(JSON.stringify(value));
    };
    request.on('data', (chunk) => chunks.push(chunk));
    request.on('end', () => void respond().catch((error) => response.writeHead(500).end(`${error}`)));
  });
  await once(server.listen({ port, host: HOST, backlog: 4096 }), 'listening');
}
