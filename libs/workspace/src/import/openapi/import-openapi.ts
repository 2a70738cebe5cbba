import { portableAlias, SchemaCompiler } from '@reach/catalog';
import {
  type ImportOptions,
  type ImportResult,
  isObject,
  type Json,
  type JsonObject,
  ToolManifest,
} from '@reach/contracts';
import { inTurns } from '../../turns.ts';
import { explainIssues } from '../../schema-issues.ts';
import type { ToolDraft } from '../write-tools.ts';
import { Documents, listIn, objectIn, type ReadFile, textIn, Unimportable } from './documents.ts';
import { Manifests } from './manifest.rules.ts';
import { readOperation } from './operation.rules.ts';

export { Unimportable };

export const MAX_OPERATIONS = 5000;
const METHODS = ['get', 'put', 'post', 'delete', 'patch', 'head', 'options'];
const UNSENT_METHODS = ['trace', 'query'];

function checkVersion({ swagger, openapi }: JsonObject, name: string): void {
  const version = textIn(openapi ?? swagger);
  if (/^(2(\.0)?$|3(\.|$))/.test(version)) return;
  throw new Unimportable(
    version
      ? `${name} is of version ${version}; Swagger 2.0 and OpenAPI 3 can be imported`
      : `${name} is no OpenAPI document: it has neither "openapi" nor "swagger" at its top`,
  );
}

function serverIn(servers: Json | undefined): string | undefined {
  const { url, variables } = objectIn(listIn(servers)[0]);
  const withDefault = (whole: string, name: string) => textIn(objectIn(objectIn(variables)[name]).default) || whole;
  return (
    textIn(url)
      .replace(/\{([^{}]+)\}/g, withDefault)
      .replace(/\/$/, '') || undefined
  );
}

function mainServer({ servers, schemes, host, basePath }: JsonObject): string | undefined {
  const scheme = listIn(schemes).includes('https') ? 'https' : textIn(listIn(schemes)[0]) || 'https';
  return serverIn(servers ?? [{ url: `${host ? `${scheme}://${textIn(host)}` : ''}${textIn(basePath)}` }]);
}

/** Names that differ only in case would share a file on some systems, and in dots an alias. */
function uniqueName(prefix: string, wanted: string[], taken: Set<string>): string {
  const plain = wanted.map((text) =>
    text
      .normalize('NFKC')
      .replace(/[^A-Za-z0-9_.-]+/g, '_')
      .replace(/^[_.]+|[_.]+$/g, ''),
  );
  const stem = `${prefix}.${plain.find(Boolean)}`.replace(/^(?=\d)/, 'api_').slice(0, 120);
  for (let copy = 1; ; copy++) {
    const name = copy === 1 ? stem : `${stem}_${copy}`;
    const keys = [portableAlias(name).toLowerCase(), name.toLowerCase()];
    if (keys.some((key) => taken.has(key))) continue;
    for (const key of keys) taken.add(key);
    return name;
  }
}

function vet(tool: ToolDraft, compiler: SchemaCompiler): ToolDraft {
  const parsed = ToolManifest.safeParse(tool, { reportInput: true });
  if (!parsed.success) throw new Unimportable(explainIssues(parsed.error.issues)[0]?.message);
  try {
    for (const schema of [parsed.data.input_schema, parsed.data.output_schema]) if (schema) compiler.check(schema);
  } catch (error) {
    throw new Unimportable((error as Error).message.slice(0, 300));
  }
  return tool;
}

/**
 * One manifest per operation. It touches no file and no network: a `$ref` to another file is asked of `read`.
 * Throws Unimportable if the document as a whole is of no use.
 */
export async function importOpenApi(
  document: { name: string; text: string; read: ReadFile },
  options: ImportOptions,
): Promise<ImportResult<ToolDraft>> {
  const documents = new Documents(document.name, document.text, document.read);
  const { root } = documents;
  checkVersion(root, document.name);
  const server = mainServer(root);
  const result: ImportResult<ToolDraft> = { server, tools: [], skipped: [], notes: [] };
  const attempt = <T>(operation: string, work: () => T): T | undefined => {
    try {
      return work();
    } catch (error) {
      if (!(error instanceof Unimportable)) throw error;
      return void result.skipped.push({ operation, reason: error.message });
    }
  };

  const { match = '' } = options;
  const paths = Object.entries({ ...documents.resolve(root.paths), ...objectIn(root['x-ms-paths']) });
  const found = paths.flatMap(([path, given]) => {
    const item = path.startsWith('x-') ? {} : { ...attempt(path, () => documents.resolve(given)), ...objectIn(given) };
    const methods = Object.keys(item).filter(
      (key) => [...METHODS, ...UNSENT_METHODS].includes(key.toLowerCase()) && isObject(item[key]),
    );
    return path.startsWith(match) ? methods.map((method) => ({ path, item, method })) : [];
  });
  if (found.length > MAX_OPERATIONS)
    throw new Unimportable(
      `${document.name} has ${found.length} operations, and the limit is ${MAX_OPERATIONS}; choose some by the start of their path`,
    );
  for (const name of Object.keys(objectIn(root.webhooks)))
    result.skipped.push({ operation: `webhook ${name}`, reason: 'the API sends it, so there is nothing to call' });

  const manifests = new Manifests(documents, options);
  const compiler = new SchemaCompiler();
  const taken = new Set<string>();
  for await (const { path, item, method } of inTurns(found)) {
    const label = `${method.toUpperCase()} ${path}`;
    const note = (message: string) => result.notes.push({ operation: label, message });
    attempt(label, () => {
      if (UNSENT_METHODS.includes(method.toLowerCase())) throw new Unimportable('no tool can use this method');
      const operation = readOperation(documents, path, item, method);
      const name = uniqueName(options.backend, [textIn(operation.source.operationId), `${method}${path}`], taken);
      const own = serverIn(operation.source.servers) ?? serverIn(item.servers) ?? server;
      const backend = options.servers?.[own ?? ''];
      result.tools.push(vet(manifests.of(operation, name, backend ?? options.backend, note), compiler));
      if (own !== server && !backend) note(`it is served at ${own}, so it needs a backend of its own`);
    });
  }
  return result;
}
