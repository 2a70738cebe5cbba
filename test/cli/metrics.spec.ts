import { hold } from '../support/approvals.ts';
import { answer, startBackend } from '../support/backend.ts';
import { deskFiles } from '../support/desk.ts';
import { startInstallation } from '../support/installation.ts';
import { scrape } from '../support/metrics.ts';
import { until } from '../support/waiting.ts';
import { httpBackend, readTool, writeTool } from '../support/workspace.ts';

let backend, reach;
beforeAll(async () => {
  backend = await startBackend();
  for (const name of ['lost', 'broken']) backend.on(name, (_, response) => answer(response, 500));
  const files = deskFiles(backend.url, {
    backends: {
      main: httpBackend(backend.url),
      shaky: httpBackend(backend.url, { breaker: { min_calls: 1, open_ms: 600_000 }, execution: { max_retries: 0 } }),
    },
    tools: [writeTool('lost'), readTool('broken', { backend: 'shaky' })],
    quotas: { calls_per_day: 100 },
  });
  reach = await startInstallation(files, { env: { REACH_METRICS_PORT: '0' } });
  await reach.call('order.get', { id: 1 });
  await reach.call('invented.by.the.caller');
  await reach.call('lost');
  await reach.call('broken');
  await hold(reach, 'refund.create', { cents: 5 });
});
afterAll(() => Promise.all([reach?.stop(), backend.close()]));

it('counts results, and reads what is waiting', async () => {
  const { sum, texts } = await until('the breaker', async () => {
    const scraped = await scrape(reach);
    return scraped.sum('reach_breaker_open', { tenant: 'acme', breaker: 'backend/shaky' }) && scraped;
  });
  expect(sum('reach_requests_total', { kind: 'call' })).toBe(4);
  expect(sum('reach_tool_calls_total', { tool: 'order.get', status: 'succeeded' })).toBe(1);
  expect(sum('reach_tool_calls_total', { tool: '(unknown)', error: 'unknown_tool', dimension: 'tool' })).toBe(1);
  expect(texts[0]).not.toContain('invented');
  expect(sum('reach_backend_attempt_duration_seconds_count', { outcome: 'failed' })).toBe(2);
  expect(sum('reach_unresolved_writes', { tenant: 'acme' })).toBe(1);
  expect(sum('reach_pending_approvals', { tenant: 'acme' })).toBe(1);
  expect(sum('reach_approval_oldest_age_seconds')).toBeGreaterThan(0);
  expect(sum('reach_quota_used_ratio', { rule: 'quotas.calls_per_day' })).toBeGreaterThan(0);
  expect(sum('reach_reading_failed')).toBe(0);
});

it('keeps metrics off the public port', async () => {
  expect((await reach.http('GET', '/metrics', { as: { operator: true } })).status).toBe(404);
});

it('shows the same state in reach status', async () => {
  const { code, stdout } = await reach.cli('status', '--tenant', 'acme');
  expect(stdout).toMatch(/is ready[^]*backend\/shaky[^]*'lost'[^]*Approvals waiting: 1\.[^]*quotas\.calls_per_day/);
  expect(code).toBe(0);
});
