import { cp, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { EXAMPLE_FOLDER } from '../example.ts';

export async function init(folder: string): Promise<void> {
  const present = await readdir(folder).catch((): string[] => []);
  const clashes = (await readdir(EXAMPLE_FOLDER)).filter((name) => present.includes(name));
  if (clashes.length) throw new Error(`${folder} already has ${clashes.join(' and ')}. Nothing was written.`);
  await cp(EXAMPLE_FOLDER, folder, { recursive: true });
  console.log(`Made a workspace in ${folder}, with the tenant acme and an example shop. Each in a terminal of its own:

  node ${join(folder, 'shop.mjs')}
  reach dev ${folder}
  reach call order.get '{"order_id": "A-000017"}' --tenant acme --agent helpdesk`);
}
