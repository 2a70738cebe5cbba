import { once } from 'node:events';
import { connect, createServer } from 'node:net';

/** Stands in front of a loopback server, so that a test can cut the way to it, or lose what it answers. */
export async function startProxy(targetPort: number) {
  const sockets = new Set();
  const deprived = new Set();
  let isCut = false;
  let losesReplies = false;
  const server = createServer({ noDelay: true }, (client) => {
    if (isCut) return void client.destroy();
    const upstream = connect({ port: targetPort, host: '127.0.0.1', noDelay: true });
    for (const [from, to] of [
      [client, upstream],
      [upstream, client],
    ]) {
      sockets.add(from);
      from.on('error', () => {}).on('close', () => sockets.delete(from) && to.destroy());
    }
    client.pipe(upstream);
    upstream.on('data', (bytes) => (losesReplies ? deprived.add(client) : client.write(bytes)));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const cut = () => {
    isCut = true;
    for (const socket of sockets) socket.destroy();
  };
  return {
    port: server.address().port,
    cut,
    /** Requests still arrive. A connection that has lost a reply is cut when the way is mended. */
    loseReplies: () => void (losesReplies = true),
    mend() {
      for (const socket of deprived) socket.destroy();
      deprived.clear();
      isCut = losesReplies = false;
    },
    async close() {
      cut();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}
