import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { attempt } from './attempt.ts';

it('takes an answer that arrived while the process was stalled past the timeout', async () => {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const client = connect(server.address().port, '127.0.0.1');
  const [[backend]] = await Promise.all([once(server, 'connection'), once(client, 'connect')]);
  const send = async (exchange) => {
    exchange.sending();
    await once(client, 'data');
    return { status: 200 };
  };

  const result = await new Promise((resolve) =>
    setImmediate(() => {
      resolve(attempt(send, '', 10));
      backend.end('ok');
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 100);
    }),
  );
  client.destroy();
  server.close();
  expect(result.kind).toBe('answered');
});

it('times out when no answer comes', async () => {
  const send = (exchange) => new Promise(() => exchange.sending());
  expect(await attempt(send, '', 10)).toEqual({ kind: 'timeout' });
});
