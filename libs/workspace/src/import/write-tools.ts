import { asText } from '@reach/catalog';
import { digest, isObject, stringifyJson, takesBody, TenantDefinition, type ToolManifest } from '@reach/contracts';
import { writeFileSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { parseAllDocuments } from 'yaml';
import type { z } from 'zod';
import { breaksBetween, fingerprintOf, promisesOf } from '../revisions/versions.rules.ts';
import { readText } from '../source-file.ts';
import { dataFilesIn } from '../tenant-folder.ts';
import { toYaml, YamlText } from '../yaml-text.ts';

/** A manifest as people write it, without its defaults. */
export type ToolDraft = z.input<typeof ToolManifest>;

export interface Written {
  added: string[];
  updated: string[];
  /** Files that differ from what was imported, and were left as they are. */
  outdated: string[];
}

interface Present {
  file: string;
  document: number;
  /** Its position, if the document is a list. */
  path: number[];
  manifest: Record<string, unknown>;
}

/** What the other system decides. Descriptions, scopes, risks and views are the tenant's to edit. */
const IMPORTED_FIELDS = ['input_schema', 'output_schema', 'http', 'mcp', 'function'] as const;

/** What the other system says of a tool, whatever category the tenant has given it. */
function isUpstreamWrite({ http, mcp }: Record<string, unknown>): boolean {
  if (isObject(http)) return takesBody(asText(http.method ?? ''));
  return isObject(mcp) && asText(mcp.fingerprint ?? '').startsWith('write:');
}

/** The folder's manifests by name, wherever people have moved them. */
function manifestsIn(folder: string): Map<unknown, Present> {
  const present = new Map<unknown, Present>();
  for (const file of dataFilesIn(folder, '**/*')) {
    try {
      for (const [document, value] of new YamlText(readText(file)).values.entries()) {
        for (const [index, manifest] of [value].flat().entries()) {
          if (isObject(manifest))
            present.set(manifest.name, { file, document, path: Array.isArray(value) ? [index] : [], manifest });
        }
      }
    } catch (cause) {
      throw new Error(`${file}: ${(cause as Error).message}. Nothing was written.`, { cause });
    }
  }
  return present;
}

/** The least version that the change allows. */
function versionAfter(before: Record<string, unknown>, changes: object): unknown {
  const [was, is] = [before, { ...before, ...changes }].map((manifest) => {
    const definition = TenantDefinition.safeParse({ settings: {}, backends: {}, tools: [manifest] }).data;
    return definition && promisesOf(definition).values().next().value;
  });
  if (!was || !is || fingerprintOf(was) === fingerprintOf(is)) return before.version;
  const [major = 0, minor = 0] = was.manifest.version.split('.').map(Number);
  return breaksBetween(was, is).length ? `${major + 1}.0.0` : `${major}.${minor + 1}.0`;
}

/** Changes those fields in place, so that comments and other edits stay. */
function update({ file, document: index, path, manifest }: Present, changes: object): void {
  const documents = parseAllDocuments(readText(file), { intAsBigInt: true });
  for (const [field, value] of Object.entries<unknown>({ ...changes, version: versionAfter(manifest, changes) })) {
    const document = documents[index];
    if (value === undefined) document?.deleteIn([...path, field]);
    else document?.setIn([...path, field], document.createNode(value, { aliasDuplicateObjects: false }));
  }
  const json = () => `${stringifyJson(documents[0]?.toJS(), 2)}\n`;
  writeFileSync(
    file,
    /\.json$/i.test(file) ? json() : documents.map((one) => one.toString({ lineWidth: 120 })).join(''),
  );
}

/** Writes a file for each new tool. One that the folder has already is changed only with `update`, and then in part. */
export async function writeTools(
  folder: string,
  tools: ToolDraft[],
  /** With `whole`, every field that a tool states is the other system's to decide, but for its version. */
  options: { update?: boolean; whole?: boolean } = {},
): Promise<Written> {
  const written: Written = { added: [], updated: [], outdated: [] };
  await mkdir(folder, { recursive: true });
  const present = manifestsIn(folder);
  for (const tool of tools) {
    const known = present.get(tool.name);
    if (!known) {
      const file = join(folder, `${tool.name}.yaml`);
      writeFileSync(file, toYaml(tool), { flag: 'wx' });
      written.added.push(file);
      continue;
    }
    const stated = options.whole ? (Object.keys(tool) as (keyof ToolDraft)[]).filter((key) => key !== 'version') : [];
    // Left as a read, it would be retried and never approved.
    const becameWrite = known.manifest.category === 'read' && !isUpstreamWrite(known.manifest) && isUpstreamWrite(tool);
    const fields = [
      ...IMPORTED_FIELDS,
      ...stated,
      ...(becameWrite ? (['category', 'risk_level'] as const) : []),
    ].filter((field) => digest(tool[field]) !== digest(known.manifest[field]));
    if (!fields.length) continue;
    if (options.update) update(known, Object.fromEntries(fields.map((field) => [field, tool[field]])));
    (options.update ? written.updated : written.outdated).push(known.file);
  }
  return written;
}
