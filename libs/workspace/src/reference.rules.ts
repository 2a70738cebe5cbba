import { asText, propertiesOf, requiredOf, Revision, type Tool, valueAt } from '@reach/catalog';
import { isObject, type Json, type JsonObject, stringifyJson, type TenantDefinition } from '@reach/contracts';

const MAX_DEPTH = 3;
const LIMITS = [
  'format',
  'pattern',
  'minimum',
  'maximum',
  'exclusiveMinimum',
  'exclusiveMaximum',
  'minLength',
  'maxLength',
  'minItems',
  'maxItems',
  'default',
];

/** A manifest's text as Markdown that shows just that text, on one line. */
const plain = (text: string) =>
  text
    .replace(/\s+/g, ' ')
    .trim()
    .replace(/[\\`*[\]<>|~&]|(?<![\p{L}\d])_|_(?![\p{L}\d])|^[#+=-]|(?<=^\d+)[.)]/gu, '\\$&');

const table = (head: string[], rows: string[][]) =>
  [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');

const section = (title: string, ...blocks: string[]) => (blocks.some(Boolean) ? [`## ${title}`, ...blocks] : []);

const bullets = (items: string[]) => items.map((item) => `- ${plain(item)}`).join('\n');

function resolve(schema: Json | undefined, root: JsonObject): JsonObject {
  if (!isObject(schema)) return {};
  const target = typeof schema.$ref === 'string' ? valueAt(root, schema.$ref) : undefined;
  return isObject(target) ? { ...target, ...schema } : schema;
}

function typeOf(given: Json | undefined, root: JsonObject, depth = 0): string {
  const schema = resolve(given, root);
  const variants = [schema.anyOf ?? schema.oneOf ?? []].flat();
  if (depth < MAX_DEPTH && schema.items) return `list of ${typeOf(schema.items, root, depth + 1)}`;
  if (depth < MAX_DEPTH && variants.length)
    return [...new Set(variants.map((one) => typeOf(one, root, depth + 1)))].join(' or ');
  return [schema.type ?? (schema.properties ? 'object' : 'any')].flat().map(asText).join(' or ');
}

function fieldRows(given: Json | undefined, root: JsonObject, prefix = '', depth = 0): string[][] {
  const schema = resolve(given, root);
  if (depth >= MAX_DEPTH) return [];
  if (schema.items) return fieldRows(schema.items, root, `${prefix.replace(/\.$/, '')}[].`, depth + 0.5);
  return Object.entries(propertiesOf(schema)).flatMap(([name, property]) => {
    const field = resolve(property, root);
    const facts = [
      asText(field.description ?? ''),
      Array.isArray(field.enum) ? `One of: ${field.enum.map(asText).join(', ')}.` : '',
      LIMITS.flatMap((keyword) => (field[keyword] === undefined ? [] : `${keyword}: ${asText(field[keyword])}`)).join(
        '; ',
      ),
    ];
    const row = [prefix + name, typeOf(field, root), requiredOf(schema).includes(name) ? 'yes' : '', facts.join(' ')];
    return [row.map(plain), ...fieldRows(field, root, `${prefix}${name}.`, depth + 1)];
  });
}

function fieldTable(schema: JsonObject = {}): string {
  const rows = fieldRows(schema, schema);
  return rows.length ? table(['Name', 'Type', 'Required', 'Description'], rows) : '';
}

/** No line of indented JSON can start with a fence, so no value can close this one. */
const jsonBlock = (value: unknown) => `\`\`\`json\n${stringifyJson(value, 2)}\n\`\`\``;

function toolPage(tool: Tool): string {
  const { manifest, revision } = tool;
  const agents = [...revision.agents.keys()].filter((agent) => {
    const held = revision.scopesOf({ tenant: revision.tenant, agent });
    return manifest.auth_scopes.every((scope) => held.has(scope));
  });
  const facts = [
    manifest.version,
    tool.alias,
    manifest.category,
    tool.risk,
    manifest.auth_scopes.join(', ') || 'none',
    agents.join(', ') || 'none',
    manifest.backend,
  ];
  const blocks = [
    `# ${plain(tool.name)}`,
    plain(manifest.description),
    table(['Version', 'Alias', 'Category', 'Risk', 'Scopes', 'Agents that hold them', 'Backend'], [facts.map(plain)]),
    ...section('Use it for', bullets(manifest.examples)),
    ...section('Not for', bullets(manifest.not_for)),
    ...section('Arguments', fieldTable(tool.inputSchema)),
    ...section(
      'Example calls',
      ...(manifest.example_arguments ?? []).map((args) => jsonBlock({ tool: tool.name, arguments: args })),
    ),
    ...section(
      'Output',
      fieldTable(manifest.output_schema),
      bullets([
        ...Object.entries(manifest.mask).map(([pointer, scope]) => `${pointer} is shown only with the scope ${scope}.`),
        ...(manifest.view ? ['A view shortens the output; reach.get_page returns the rest.'] : []),
      ]),
    ),
    ...section('Errors', bullets(manifest.errors.map(({ type, message }) => (message ? `${type}: ${message}` : type)))),
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}

/** A tenant's tools as Markdown pages, by their paths: an index, and a page for each. */
export function referencePages(tenant: string, definition: TenantDefinition): Map<string, string> {
  const tools = new Revision(tenant, '', definition).tools.filter(({ isBuiltIn }) => !isBuiltIn);
  const rows = tools
    .toSorted((a, b) => (a.name < b.name ? -1 : 1))
    .map(({ name, manifest, risk }) => [
      `[${plain(name)}](tools/${name}.md)`,
      manifest.category,
      risk,
      plain(manifest.description.split(/(?<=\.)\s/)[0] ?? ''),
    ]);
  const index = `# Tools of ${tenant}\n\n${table(['Tool', 'Category', 'Risk', 'Purpose'], rows)}\n`;
  return new Map([
    ['README.md', index],
    ...tools.map((tool): [string, string] => [`tools/${tool.name}.md`, toolPage(tool)]),
  ]);
}
