import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { styleText } from 'node:util';
import { loadSoundWorkspace } from '../commands/check.ts';
import { EXAMPLE_FOLDER } from '../example.ts';
import { startEmbedded } from '../node/embedded.ts';
import { playApproval, playQuestions } from './ask-scenes.ts';
import { playCalls } from './call-scenes.ts';
import { Stage } from './stage.ts';
import { Trail } from './trail.ts';

interface Shop {
  url: string;
  payouts: { order_id: string; cents: number }[];
  close(): Promise<void>;
}

export async function demo(): Promise<void> {
  console.log('A refund desk: agents ask and call tools, and Agent-Reach stands between them and a small shop.');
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
    const stage = new Stage(node.url, data, trail);
    for (const play of [playQuestions, playCalls, playApproval]) await play(stage);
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
