// A small shop to call. Like many real backends it has no idempotency: every refund request that reaches it pays.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

/** The shop pays this order's refunds, and then drops the connection. */
const ORDER_WITH_LOST_REPLIES = 'A-000042';

export async function startShop(port) {
  const orders = new Map([
    ['A-000017', { status: 'delivered', total_cents: 4900, cost_cents: 2100 }],
    ['A-000042', { status: 'shipped', total_cents: 800, cost_cents: 350 }],
  ]);
  const payouts = [];

  async function answer(request) {
    const [, id, refunds] = /^\/orders\/([^/]+)(\/refunds)?$/.exec(request.url) ?? [];
    const order = orders.get(id);
    if (!order) return [404, { error: 'no such order' }];
    const paid = payouts.filter((payout) => payout.order_id === id);
    if (!refunds) return [200, { order_id: id, ...order, refund_references: paid.map((payout) => payout.reference) }];

    const { cents } = await json(request);
    if (paid.reduce((sum, payout) => sum + payout.cents, cents) > order.total_cents)
      return [409, { error: 'over_total' }];
    payouts.push({ order_id: id, cents, reference: request.headers['idempotency-key'] });
    if (id === ORDER_WITH_LOST_REPLIES) request.socket.destroy();
    return [201, { refund_id: `R-${48_212 + payouts.length}`, cents }];
  }

  const server = createServer((request, response) => {
    void answer(request)
      .catch(() => [400, { error: 'bad request' }])
      .then(([status, body]) =>
        response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body)),
      );
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return { url: `http://127.0.0.1:${server.address().port}`, payouts, close: () => server[Symbol.asyncDispose]() };
}

if (import.meta.main) console.log(`The shop is open at ${(await startShop(8701)).url}`);
