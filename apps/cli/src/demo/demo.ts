import { HOUR_MS, type Json, type Resolution, type Result, stringifyJson } from '@reach/contracts';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { styleText } from 'node:util';
import { loadSoundWorkspace } from '../commands/check.ts';
import { EXAMPLE_FOLDER } from '../example.ts';
import { GatewayClient } from '../gateway.client.ts';
import { startEmbedded } from '../node/embedded.ts';
import { signToken } from '../sign-token.ts';
import { Trail } from './trail.ts';

interface Shop {
  url: string;
  payouts: { order_id: string; cents: number }[];
  close(): Promise<void>;
}

interface Scene {
  story: string;
  agent: string;
  tool: string;
  arguments: Json;
  expected: Result['status'];
}

const REFUND = { order_id: 'A-000017', cents: 1200, reason: 'arrived damaged' };

const SCENES: Scene[] = [
  {
    story: "A customer asks about an order. The shop's cost price is not for this agent's eyes.",
    agent: 'helpdesk',
    tool: 'order.get',
    arguments: { order_id: 'A-000017' },
    expected: 'succeeded',
  },
  {
    story: 'The model gets an argument wrong, and is told how to mend it.',
    agent: 'helpdesk',
    tool: 'refund.create',
    arguments: { ...REFUND, cents: '12.00' },
    expected: 'rejected',
  },
  { story: 'It refunds 12.00.', agent: 'helpdesk', tool: 'refund.create', arguments: REFUND, expected: 'succeeded' },
  {
    story: 'It forgets that it has, and asks again. The customer is not paid twice.',
    agent: 'helpdesk',
    tool: 'refund.create',
    arguments: REFUND,
    expected: 'succeeded',
  },
  {
    story: 'An agent that may only read tries a refund.',
    agent: 'reporting',
    tool: 'refund.create',
    arguments: { ...REFUND, cents: 5000 },
    expected: 'rejected',
  },
  {
    story: 'The shop pays the next refund, but its answer is lost. Nothing is resent; a read finds out what happened.',
    agent: 'helpdesk',
    tool: 'refund.create',
    arguments: { order_id: 'A-000042', cents: 800, reason: 'never arrived' },
    expected: 'unknown',
  },
];

const line = (label: string, text: string) => console.log(`   ${styleText('dim', label.padEnd(11))}${text}`);

function describe({ status, replayed, output, error }: Result): string {
  const word = styleText(status === 'succeeded' ? 'green' : 'yellow', status + (replayed ? ' (replayed)' : ''));
  return `${word}  ${error ? error.message : stringifyJson(output)}`;
}

async function resolutionOf(gateway: GatewayClient, id: string): Promise<Resolution> {
  for (let triesLeft = 100; ; triesLeft--) {
    try {
      return await gateway.send('GET', `/v1/requests/${id}/resolution`);
    } catch (error) {
      if (!triesLeft) throw error;
      await delay(100);
    }
  }
}

async function play(scene: Scene, number: number, url: string, data: string, trail: Trail): Promise<void> {
  const { agent, tool, arguments: args } = scene;
  const gateway = new GatewayClient(url, await signToken({ tenant: 'acme', agent, data }, HOUR_MS));
  const result = await gateway.send<Result>('POST', '/v1/calls', { id: `demo-${number}`, tool, arguments: args });

  console.log(`\n${styleText('bold', `${number}. ${scene.story}`)}`);
  line(agent, `${tool} ${stringifyJson(args)}`);
  for (const [service, text] of trail.of(result)) line(service, text);
  line('result', describe(result));
  for (const { path, reason } of result.omitted ?? []) line('', `left out: ${path} (${reason})`);
  if (result.status !== scene.expected) throw new Error(`The call should have ended ${scene.expected}.`);
  if (result.status === 'unknown') {
    const { status, by } = await resolutionOf(gateway, result.request_id);
    line('resolution', `${styleText('green', status)}  found by ${by}`);
  }
}

export async function demo(): Promise<void> {
  console.log('A refund desk: two agents call tools, and Agent-Reach stands between them and a small shop.');
  const { startShop } = (await import(pathToFileURL(join(EXAMPLE_FOLDER, 'shop.mjs')).href)) as {
    startShop: (port: number) => Promise<Shop>;
  };
  const shop = await startShop(0);
  const workspace = await loadSoundWorkspace(EXAMPLE_FOLDER);
  Object.assign(workspace.tenants.get('acme')?.backends.shop ?? {}, { url: shop.url });

  const data = await mkdtemp(join(tmpdir(), 'reach-demo-'));
  const trail = new Trail();
  const node = await startEmbedded(workspace, { data, port: 0, spanProcessor: trail });
  try {
    for (const [index, scene] of SCENES.entries()) await play(scene, index + 1, node.url, data, trail);
    const payouts = shop.payouts.map(({ order_id: order, cents }) => `${(cents / 100).toFixed(2)} for ${order}`);
    console.log(
      `\n${styleText('bold', `The shop's own books show ${payouts.length} payouts:`)} ${payouts.join(', ')}.`,
    );
    console.log('To go on with this workspace: reach init my-workspace');
  } finally {
    await node.stop();
    await shop.close();
    await rm(data, { recursive: true, force: true });
  }
}
