import { eachSchema, IN_PLACE_KEYWORDS, mapSubschemas } from '@reach/catalog';
import { isObject, type Json, type JsonObject, KIB, stringifyJson } from '@reach/contracts';
import { type Documents, listIn, objectIn, textIn } from './documents.ts';
import { standardKeywords, typesOf } from './keywords.rules.ts';
import { merged } from './merge.rules.ts';

interface Definition {
  schema: JsonObject;
  uses: string[];
  bytes: number;
}

const PREFIX = '#/$defs/';
/** In some APIs every type leads to every other. Nearer ones are kept, and the backend judges the rest. */
const MAX_DEFINITION_BYTES = 48 * KIB;
const ALWAYS_INLINE_BYTES = 200;
const MAX_DEPTH = 10;

export const FILE_SCHEMA: JsonObject = {
  anyOf: [
    { type: 'string', description: "The file's content, as text" },
    {
      type: 'object',
      properties: {
        base64: { type: 'string', description: "The file's bytes", examples: ['aGVsbG8='] },
        text: { type: 'string', description: 'In place of base64' },
        filename: { type: 'string' },
        content_type: { type: 'string' },
      },
      additionalProperties: false,
    },
  ],
};

const nameIn = ({ $ref }: JsonObject) => (typeof $ref === 'string' ? $ref.slice(PREFIX.length) : undefined);

function usesIn(schema: Json): string[] {
  const names: string[] = [];
  eachSchema(schema, (one) => names.push(...[nameIn(one) ?? []].flat()));
  return names;
}

/** Turns a document's schemas into JSON Schemas that stand alone. Each named one is converted once. */
export class Schemas {
  private readonly names = new Map<JsonObject, string>();
  private readonly sources = new Map<string, JsonObject>();
  private readonly definitions = new Map<string, Definition>();

  constructor(
    private readonly documents: Documents,
    /** Properties marked so are left out. */
    private readonly absent: 'readOnly' | 'writeOnly',
  ) {}

  /** The result may refer to definitions, which `bundle` adds. */
  convert(given: Json | undefined, depth = 0): JsonObject {
    if (!isObject(given) || depth > MAX_DEPTH) return {};
    const schema = standardKeywords(given);
    const properties = objectIn(schema.properties);
    const isPresent = (name: Json) => {
      const property = objectIn(properties[textIn(name)]);
      return (property[this.absent] ?? this.documents.resolve(property)[this.absent]) !== true;
    };
    if (schema.properties)
      schema.properties = Object.fromEntries(Object.entries(properties).filter(([name]) => isPresent(name)));
    if (schema.required) schema.required = listIn(schema.required).filter(isPresent);

    let converted = mapSubschemas(schema, (inner) =>
      typeof inner === 'boolean' ? inner : this.convert(inner, depth + 1),
    );
    if (typeof given.$ref === 'string') converted = { $ref: PREFIX + this.nameFor(given), ...converted };
    const isUntypedNullable = given.nullable === true && !typesOf(given).length;
    return isUntypedNullable && (converted.$ref ?? converted.allOf ?? converted.anyOf)
      ? { anyOf: [converted, { type: 'null' }] }
      : converted;
  }

  /** With the definitions that it needs: in place if used once or tiny, and otherwise under `$defs`. */
  bundle(root: JsonObject): { schema: JsonObject; isCut: boolean } {
    const counts = new Map<string, number>();
    const kept = new Map<string, Definition>();
    const count = (names: string[]) => names.forEach((name) => counts.set(name, (counts.get(name) ?? 0) + 1));
    count(usesIn(root));
    let bytes = 0;
    for (const name of counts.keys()) {
      if (bytes > MAX_DEFINITION_BYTES) break;
      const definition = this.definition(name);
      bytes += definition.bytes;
      kept.set(name, definition);
      count(definition.uses);
    }

    const shared = new Set<string>();
    const expand = (schema: Json, depth: number): Json => {
      if (!isObject(schema)) return schema;
      const name = nameIn(schema);
      const { $ref, ...beside } = schema;
      const definition = name === undefined ? undefined : kept.get(name);
      const expanded = () => mapSubschemas(beside, (inner) => expand(inner, depth + 1));
      if (name === undefined || !definition) return expanded();
      const isTiny = definition.bytes <= ALWAYS_INLINE_BYTES && !definition.uses.length;
      const wouldClash = Object.keys(beside).some(
        (keyword) => keyword in definition.schema && typeof beside[keyword] === 'object' && keyword !== 'examples',
      );
      if (!wouldClash && (isTiny || (counts.get(name) === 1 && depth < MAX_DEPTH)))
        return { ...objectIn(expand(definition.schema, depth + 1)), ...expanded() };
      shared.add(name);
      return { $ref: $ref ?? null, ...expanded() };
    };
    const schema = objectIn(expand(root, 0));
    const $defs: [string, Json][] = [];
    for (const name of shared) $defs.push([name, expand(this.definition(name).schema, 0)]);
    return {
      schema: $defs.length ? { ...schema, $defs: Object.fromEntries($defs) } : schema,
      isCut: kept.size < counts.size,
    };
  }

  private nameFor(reference: JsonObject): string {
    return this.names.getOrInsertComputed(this.documents.resolve(reference), (target) => {
      const last =
        textIn(reference.$ref)
          .replace(/(\.\w+)?#?$/, (end) => (/^\.(ya?ml|json)/.test(end) ? '' : end))
          .split('/')
          .at(-1) ?? '';
      const stem = last.replace(/[^A-Za-z0-9.-]+/g, '_').slice(0, 80) || 'schema';
      let name = stem;
      for (let copy = 2; this.sources.has(name); copy++) name = `${stem}_${copy}`;
      this.sources.set(name, target);
      return name;
    });
  }

  /** `within` are the definitions that apply to the same value. One of them again would make validation loop. */
  private definition(name: string, within: string[] = []): Definition {
    return this.definitions.getOrInsertComputed(name, () => {
      const chain = [...within, name];
      const withoutLoops = (schema: Json): Json => {
        if (!isObject(schema)) return schema;
        const used = nameIn(schema);
        if (used !== undefined && chain.includes(used)) return {};
        if (used !== undefined) this.definition(used, chain);
        return mapSubschemas(schema, (inner, keyword) =>
          IN_PLACE_KEYWORDS.includes(keyword) ? withoutLoops(inner) : inner,
        );
      };
      const schema = objectIn(withoutLoops(this.convert(merged(this.documents, this.sources.get(name)))));
      return { schema, uses: usesIn(schema), bytes: stringifyJson(schema).length };
    });
  }
}
