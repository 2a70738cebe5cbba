import { type Backend, MIB, type TenantDefinition } from '@reach/contracts';
import { glob, stat } from 'node:fs/promises';
import { isAbsolute, join, normalize, sep } from 'node:path';
import type { Finding, Place } from './finding.ts';
import { readText } from './source-file.ts';

const MAX_BYTES = 8 * MIB;

/** Returns what is wrong with the folder as a whole. */
async function readFolder(folder: string, findings: Finding[]): Promise<Record<string, string> | string> {
  const names = await Array.fromAsync(glob('**/*', { cwd: folder }));
  const texts: Record<string, string> = {};
  let bytes = 0;
  for (const name of names.filter((one) => /\.(md|markdown|mdx|txt)$/i.test(one)).sort()) {
    const file = join(folder, name);
    try {
      const stats = await stat(file);
      if (!stats.isFile()) continue;
      if ((bytes += stats.size) > MAX_BYTES) return `holds over ${MAX_BYTES / MIB} MiB of text`;
      texts[name.replaceAll(sep, '/')] = readText(file);
    } catch (error) {
      findings.push({ severity: 'error', file, line: 1, message: (error as Error).message });
    }
  }
  return bytes ? texts : 'has no Markdown or text file';
}

/** The files of a tenant's documents backends; nothing if it has none. */
export async function readDocuments(
  tenantFolder: string,
  backends: Record<string, Backend>,
  place: Place | undefined,
  findings: Finding[],
): Promise<TenantDefinition['documents']> {
  let documents: TenantDefinition['documents'];
  for (const [name, backend] of Object.entries(backends)) {
    if (backend.type !== 'documents') continue;
    const leaves = isAbsolute(backend.folder) || normalize(backend.folder).split(sep)[0] === '..';
    const texts = leaves
      ? "must be inside the tenant's folder"
      : await readFolder(join(tenantFolder, backend.folder), findings);
    if (typeof texts === 'string') place?.error([name, 'folder'], `${name}.folder: "${backend.folder}" ${texts}`);
    else (documents ??= {})[name] = texts;
  }
  return documents;
}
