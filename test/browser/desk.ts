// The product, a shop, an issuer and a browser. Every page is held to the content security policy and to its own origin.
import { mkdir } from 'node:fs/promises';
import { chromium } from 'playwright-core';
import { WITH_CONSOLE } from '../support/approvals.ts';
import { answer, startBackend } from '../support/backend.ts';
import { startInstallation } from '../support/installation.ts';
import { startProvider } from '../support/oidc.ts';
import { httpBackend, readTool, takes, tenantFiles, writeTool } from '../support/workspace.ts';
import { CHROMIUM } from './chromium.js';

export const MARKUP = '<img src=x onerror="document.title=1"><b id="injected">bold</b>';
export const DANA = { agent: 'console', user: 'dana', roles: ['supervisor', 'user'] };
export const PHONE = { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true };

const ORDER = { order_id: { type: 'string', pattern: '^A-[0-9]{6}$' } };
const TOOLS = [
  readTool('order.get', {
    description: 'Use when someone asks where an order is.',
    examples: ['where is my order'],
    ...takes({ ...ORDER, detail: { enum: ['short', 'full'] }, lines: { type: 'integer', maximum: 50 } }, ['order_id']),
  }),
  readTool('order.notes', { description: `Use to read remarks. ${MARKUP}`, ...takes({}) }),
  readTool('parcel.track', { description: 'Use to follow a parcel at the carrier.', backend: 'carrier' }),
  writeTool('refund.create', {
    description: 'Use to pay a customer back for an order.',
    risk_level: 'high',
    resource: 'order/{order_id}',
    ...takes({ ...ORDER, cents: { type: 'integer' }, reason: { type: 'string' } }),
  }),
  writeTool('voucher.issue', { description: 'Use to give a customer a voucher.' }),
];

const filesFor = (url: string, issuer: object) => ({
  ...tenantFiles({
    tools: TOOLS,
    backends: {
      main: httpBackend(url),
      carrier: httpBackend(url, {
        health: { path: '/parcel.track' },
        execution: { max_retries: 0 },
        breaker: { min_calls: 3, open_ms: 600_000 },
      }),
    },
    roles: { ...WITH_CONSOLE.roles, user: { scopes: ['use', 'reach.notify'] } },
    agents: { console: { roles: ['supervisor', 'user'], require_user: true } },
    quotas: { calls_per_day: 5000 },
    issuers: [issuer],
  }),
  'acme/channels.yaml': { people: { dana: {} } },
});

export async function startDesk() {
  const [shop, provider] = await Promise.all([startBackend(), startProvider()]);
  shop.on('order.get', () => ({ status: 'shipped' }));
  shop.on('order.notes', () => ({ note: MARKUP }));
  shop.on('parcel.track', (_hit, response) => answer(response, 503));
  shop.on('voucher.issue', (_hit, response) => answer(response, 500, MARKUP));
  const env = { REACH_TRACE_URL: `${shop.url}/trace/{trace_id}` };
  const closeServers = () => Promise.all([shop.close(), provider.close()]);
  const reach = await startInstallation(filesFor(shop.url, provider.settings), { env }).catch((error) =>
    closeServers().then(() => Promise.reject(error)),
  );
  const browser = await chromium
    .launch({
      executablePath: CHROMIUM,
      args: ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost'],
    })
    .catch((error) => Promise.all([reach.stop(), closeServers()]).then(() => Promise.reject(error)));
  const complaints: string[] = [];

  async function visitor(options = {}) {
    const context = await browser.newContext({
      baseURL: reach.url,
      viewport: { width: 1360, height: 860 },
      locale: 'en-GB',
      reducedMotion: 'reduce',
      ...options,
    });
    const page = await context.newPage();
    page.on('pageerror', ({ message }) => complaints.push(message));
    page.on('console', (line) => /Content Security Policy/.test(line.text()) && complaints.push(line.text()));
    page.on('request', (request) => {
      if (![reach.url, provider.issuer].includes(new URL(request.url()).origin)) complaints.push(request.url());
    });
    return page;
  }

  return {
    reach,
    shop,
    visitor,
    async open(path: string, as = DANA, options = {}) {
      const page = await visitor(options);
      const data = { token: await reach.token(as) };
      await page.request.post('/console/auth/session', { data, headers: { 'reach-csrf': 'none' } });
      await page.goto(`/console${path}`);
      return page;
    },
    /** Closes the pages, and returns what went wrong in them. */
    async tidy() {
      for (const context of browser.contexts()) {
        for (const page of context.pages())
          if (await page.locator('#injected, img[src=x]').count()) complaints.push(`markup ran in ${page.url()}`);
        await context.close();
      }
      return complaints.splice(0);
    },
    stop: () => Promise.all([browser.close(), reach.stop(), closeServers()]),
  };
}

/** Saved only if SCREENSHOTS names a folder. */
export async function screenshot(page, name: string) {
  const folder = process.env.SCREENSHOTS;
  if (!folder) return;
  await mkdir(folder, { recursive: true });
  await page.screenshot({ path: `${folder}/${name}.png`, animations: 'disabled' });
}
