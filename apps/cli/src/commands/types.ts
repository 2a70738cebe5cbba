import { propertiesOf, requiredOf, Revision, type Tool } from '@reach/catalog';
import { isObject, type Json, type JsonObject, pointerSegments, withBigInts } from '@reach/contracts';
import { compile, type JSONSchema } from 'json-schema-to-typescript';
import { writeFile } from 'node:fs/promises';
import { loadSoundWorkspace } from './check.ts';

export interface TypesOptions {
  tenant?: string;
  out?: string;
}

const BANNER = '// Written by `reach types`. Run that again instead of editing this file.';

/** A masked field is missing for some callers, whatever the schema requires. */
function withOptional(schema: Json | undefined, segments: string[]): Json | undefined {
  const [segment, ...deeper] = segments;
  if (!isObject(schema) || segment === undefined) return schema;
  if (schema.items) {
    return { ...schema, items: withOptional(schema.items, /^(\*|\d+)$/.test(segment) ? deeper : segments) ?? {} };
  }
  const isMasked = (name: string) => segment === '*' || segment === name;
  if (!deeper.length) return { ...schema, required: requiredOf(schema).filter((name) => !isMasked(name)) };
  const properties = Object.entries(propertiesOf(schema)).map(([name, child]) => [
    name,
    isMasked(name) ? withOptional(child, deeper) : child,
  ]);
  return { ...schema, properties: Object.fromEntries(properties) as JsonObject };
}

/** Each schema has a namespace to itself, because their definitions may share names. */
async function declare(namespace: string, { $id: _, ...schema }: JsonObject): Promise<string> {
  const text = await compile(withBigInts({ ...schema, title: 'Value' }, Number) as JSONSchema, 'Value', {
    bannerComment: '',
    additionalProperties: false,
    ignoreMinAndMaxItems: true,
    enableConstEnums: false,
    declarationStyle: 'type',
    $refOptions: { resolve: { file: false, http: false } },
  });
  return `declare namespace ${namespace} {\n${text.trim().replaceAll(/^(?=.)/gm, '  ')}\n}`;
}

async function typesOf({ name, manifest, inputSchema }: Tool, namespace: string) {
  const { output_schema: output, mask, description } = manifest;
  const shown = Object.keys(mask).map(pointerSegments).reduce(withOptional, output);
  const declarations = [await declare(`${namespace}_input`, inputSchema)];
  if (isObject(shown)) declarations.push(await declare(`${namespace}_output`, shown));
  const comment = description.replaceAll(/\s+/g, ' ').replaceAll('*/', '*\\/').trim();
  const types = `input: ${namespace}_input.Value; output: ${shown ? `${namespace}_output.Value` : 'unknown'}`;
  return { declarations, entry: `  /** ${comment} */\n  '${name}': { ${types} };` };
}

export async function types(folder: string, options: TypesOptions): Promise<void> {
  const { tenants } = await loadSoundWorkspace(folder);
  const names = [...tenants.keys()];
  const tenant = options.tenant ?? (names.length === 1 ? names[0] : undefined) ?? '';
  const definition = tenants.get(tenant);
  if (!definition) throw new Error(`Name one of the workspace's tenants with --tenant: ${names.join(', ')}.`);

  const tools = await Promise.all(
    new Revision(tenant, '', definition).tools.map((tool) =>
      // Aliases are unique, and hold no $.
      typesOf(tool, tool.alias.replaceAll('-', '$')).catch((error: Error) => {
        throw new Error(`The schemas of ${tool.name} can't be written as types: ${error.message}`);
      }),
    ),
  );
  const entries = `export interface Tools {\n${tools.map(({ entry }) => entry).join('\n')}\n}`;
  const text = `${[BANNER, entries, ...tools.flatMap(({ declarations }) => declarations)].join('\n\n')}\n`;
  if (options.out) await writeFile(options.out, text);
  else process.stdout.write(text);
}
