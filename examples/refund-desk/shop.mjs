// A small shop to call. Like many real backends it has no idempotency: every refund request that reaches it pays.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

/** The shop pays this order's refunds, and then drops the connection. */
const ORDER_WITH_LOST_REPLIES = 'A-000042';

const refundOf = (order, cents, events, reason) => ({
  record: { order_id: order, cents, status: Object.keys(events).at(-1) },
  history: { events: Object.entries(events).map(([status, date]) => ({ status, date })) },
  rejection: reason && { reason },
});

export async function startShop(port) {
  const orders = new Map([
    ['A-000017', { status: 'delivered', total_cents: 4900, cost_cents: 2100 }],
    ['A-000042', { status: 'shipped', total_cents: 800, cost_cents: 350 }],
  ]);
  const refundsById = new Map([
    ['R-48211', refundOf('A-000003', 2500, { requested: '2026-11-02', paid: '2026-11-04' })],
    ['R-48212', refundOf('A-000008', 900, { requested: '2026-11-20', pending: '2026-11-21' })],
    [
      'R-48213',
      refundOf(
        'A-000011',
        3200,
        { requested: '2026-11-23', pending: '2026-11-24', rejected: '2026-11-26' },
        { en: 'the returned parcel was empty.', zh: '退回的包裹是空的。' },
      ),
    ],
  ]);
  const payouts = [];

  async function answer(request) {
    const [, refundId, part = 'record'] = /^\/refunds\/([^/]+)(?:\/(history|rejection))?$/.exec(request.url) ?? [];
    const found = refundsById.get(refundId)?.[part];
    if (refundId) return found ? [200, found] : [404, { error: 'no such refund' }];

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
    const created = `R-${48_213 + payouts.length}`;
    refundsById.set(created, refundOf(id, cents, { paid: new Date().toISOString().slice(0, 10) }));
    return [201, { refund_id: created, cents }];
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
