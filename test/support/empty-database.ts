import { existsSync } from 'node:fs';
import { cp, mkdir, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { ROOT } from './processes.ts';

// `npm ci` clears it, so it never outlives its version of PGlite.
const TEMPLATE = join(ROOT, 'node_modules/.cache/empty-database');

/** Making an empty PGlite database is most of a first start, so tests copy one. It has no migrations yet. */
export async function seedDataFolder(data: string) {
  if (!existsSync(TEMPLATE)) {
    const draft = `${TEMPLATE}.${crypto.randomUUID()}`;
    await mkdir(dirname(draft), { recursive: true });
    const { PGlite } = await import('@electric-sql/pglite');
    await (await PGlite.create(draft)).close();
    // Another test may have been quicker.
    await rename(draft, TEMPLATE).catch(() => rm(draft, { recursive: true }));
  }
  await cp(TEMPLATE, join(data, 'database'), { recursive: true });
}
