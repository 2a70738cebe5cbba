import { once } from 'node:events';
import { Agent, get } from 'node:http';
import { text } from 'node:stream/consumers';
import { until } from '../../../../test/support/waiting.ts';
import { createHttpAdapter } from './server.ts';

it('closes once it has answered, though the caller keeps its connection open', async () => {
  const server = createHttpAdapter().getInstance();
  const [asked, answer] = [Promise.withResolvers(), Promise.withResolvers()];
  server.get('/', () => {
    asked.resolve();
    return answer.promise;
  });
  const url = await server.listen({ port: 0, host: '127.0.0.1' });
  const response = once(get(url, { agent: new Agent({ keepAlive: true }) }), 'response');
  await asked.promise;

  const closed = server.close();
  await until('the stop to begin', () => !server.server.listening);
  answer.resolve('done');
  expect(await text((await response)[0])).toBe('done');
  await closed;
}, 30_000);
