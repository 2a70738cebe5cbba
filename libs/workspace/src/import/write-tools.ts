import { ToolManifest } from '@reach/contracts';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parseDocument, stringify } from 'yaml';
import type { z } from 'zod';

/** A manifest as people write it, without its defaults. */
export type ToolDraft = z.input<typeof ToolManifest>;

export interface Written {
  added: string[];
  updated: string[];
  /** Files that differ from what was imported, and were left as they are. */
  outdated: string[];
}

/** Writes one file per tool. A file that exists is never replaced, because people edit them. */
export async function writeTools(
  folder: string,
  tools: ToolDraft[],
  _options: { update?: boolean } = {},
): Promise<Written> {
  const written: Written = { added: [], updated: [], outdated: [] };
  await mkdir(folder, { recursive: true });
  for (const tool of tools) {
    const file = join(folder, `${tool.name}.yaml`);
    const text = stringify(tool, { aliasDuplicateObjects: false });
    const present = await readFile(file, 'utf8').catch(() => undefined);
    if (present === undefined) {
      await writeFile(file, text);
      written.added.push(file);
    } else if (parseDocument(present).toString() !== text) written.outdated.push(file);
  }
  return written;
}
