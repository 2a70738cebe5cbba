// The reference MCP server, on loopback: its own command listens on every interface.
// It needs the @modelcontextprotocol/server-everything package.
import { Server } from 'node:net';

// oxlint-disable-next-line unbound-method
const { listen } = Server.prototype;
Server.prototype.listen = function () {
  return listen.call(this, Number(process.argv[2] ?? 8714), '127.0.0.1', () =>
    console.log(`The MCP server is at 127.0.0.1:${this.address().port}`),
  );
};
// One of its tools prints the environment.
process.env = {};
await import('@modelcontextprotocol/server-everything/dist/transports/streamableHttp.js');
