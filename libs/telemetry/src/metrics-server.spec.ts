import { serveMetrics } from './metrics-server.ts';
import { metrics } from './metrics.ts';

it('serves the other gauges when a source fails, and none of its old values', async () => {
  let isDown = false;
  const server = await serveMetrics('127.0.0.1', 0, {
    services: () => [[metrics.services, { service: 'router' }, 1]],
    approvals: async () => (isDown ? Promise.reject(new Error('down')) : [[metrics.approvals, { tenant: 'acme' }, 3]]),
  });
  const scrape = async () => (await fetch(`http://127.0.0.1:${server.address.port}/metrics`)).text();
  const before = await scrape();
  isDown = true;
  const after = await scrape().finally(() => server.close());

  expect(before).toContain('reach_pending_approvals{tenant="acme"} 3');
  expect(after).not.toContain('reach_pending_approvals{');
  expect(after).toContain('reach_reading_failed{source="approvals"} 1');
  expect(after).toContain('reach_service_running{service="router"} 1');
});
