import { ImportOptions, MAX_DOCUMENT_BYTES, MIB, parseInput } from '@reach/contracts';
import { importOpenApi, readText, Unimportable, writeTools } from '@reach/workspace';
import { statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { count } from './check.ts';

export interface OpenApiOptions {
  backend: string;
  out: string;
  match?: string;
  omit?: string[];
  server?: string[];
  readScope?: string;
  writeScope?: string;
  strictOutput?: boolean;
  update?: boolean;
}

const MAX_NAMED = 3;

/** The limit on size is for the document and its other files together. */
function limitedReader(): (file: string) => string {
  let bytes = 0;
  return (file) => {
    bytes += statSync(file, { throwIfNoEntry: false })?.size ?? 0;
    if (bytes > MAX_DOCUMENT_BYTES)
      throw new Error(`${file}: the document is larger than ${MAX_DOCUMENT_BYTES / MIB} MiB`);
    try {
      return readText(file);
    } catch (error) {
      throw new Unimportable(`${file}: ${(error as Error).message}`);
    }
  };
}

function serverEntry(text: string): [string, string] {
  const [, url, backend] = /^(.+?)\/?=([^=]+)$/.exec(text) ?? [];
  if (!url || !backend) throw new Error(`--server takes URL=BACKEND, not "${text}".`);
  return [url, backend];
}

export async function importOpenApiFile(file: string, given: OpenApiOptions): Promise<void> {
  const { backend, out, match, omit } = given;
  const options = parseInput(ImportOptions, {
    backend,
    match,
    omit,
    servers: Object.fromEntries(given.server?.map(serverEntry) ?? []),
    read_scope: given.readScope,
    write_scope: given.writeScope,
    strict_output: given.strictOutput,
  });
  const read = limitedReader();
  const document = { name: basename(file), text: read(file), read: (path: string) => read(join(dirname(file), path)) };
  const { server, tools, skipped, notes } = await importOpenApi(document, options);

  for (const { operation, reason } of skipped) console.log(`skipped ${operation}: ${reason}`);
  for (const [message, same] of Map.groupBy(notes, (note) => note.message)) {
    const named = same
      .slice(0, MAX_NAMED)
      .map(({ operation }) => operation)
      .join(', ');
    console.log(`note on ${named}${same.length > MAX_NAMED ? ` and ${same.length - MAX_NAMED} more` : ''}: ${message}`);
  }
  if (!tools.length) throw new Error(`${file} has no operation to import.`);

  const { added, updated, outdated } = await writeTools(out, tools, given);
  for (const path of updated) console.log(`updated ${path}`);
  for (const path of outdated) console.log(`kept ${path}: it differs from the document, and --update would change it`);
  console.log(
    `Imported ${count(tools.length, 'operation')} into ${out} (${added.length} new), and skipped ${skipped.length}.`,
  );
  if (!added.length) return;
  const scopes = [...new Set(tools.flatMap((tool) => tool.auth_scopes))];
  const url = server?.startsWith('http') ? server : `https://HOST${server ?? ''}`;
  console.log(`Writes are high risk until you lower them. No agent can use a tool until its role holds ${scopes.join(' or ')}.
backends.yaml needs the backend, with the document's base path in its URL:

${backend}:
  type: http
  url: ${url}`);
}
