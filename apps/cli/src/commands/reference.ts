import { referencePages } from '@reach/workspace';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { loadSoundWorkspace } from './check.ts';

export async function writeReference(folder: string, { out, tenant }: { out: string; tenant?: string }): Promise<void> {
  for (const [name, definition] of (await loadSoundWorkspace(folder, { tenant })).tenants) {
    await mkdir(join(out, name, 'tools'), { recursive: true });
    for (const [path, page] of referencePages(name, definition)) await writeFile(join(out, name, path), page);
    console.log(join(out, name, 'README.md'));
  }
}
