import { type Backend, type Flow, isObject, type JsonObject, type ToolManifest } from '@reach/contracts';
import { portableAlias } from './alias.rules.ts';
import { BUILT_IN_BACKEND } from './built-in/manifest.ts';
import type { SchemaCompiler, Validate } from './schema-validator.ts';
import type { Revision } from './revision.ts';

const OPENING_KEYWORDS = [
  'additionalProperties',
  'patternProperties',
  'unevaluatedProperties',
  'allOf',
  'anyOf',
  'oneOf',
  'if',
  '$ref',
];

export const propertiesOf = (schema: JsonObject): JsonObject => (isObject(schema.properties) ? schema.properties : {});

export const requiredOf = (schema: JsonObject): string[] =>
  Array.isArray(schema.required) ? schema.required.filter((name) => typeof name === 'string') : [];

/**
 * The schema that callers see and must meet. It has no injected arguments, and where it lists properties it takes no
 * others unless it says so: they would reach the backend unchecked.
 */
function schemaForCallers({ input_schema: schema, inject }: ToolManifest): JsonObject {
  if (!isObject(schema.properties)) return schema;
  const isOpen = OPENING_KEYWORDS.some((keyword) => keyword in schema);
  const fromCaller = (name: string) => !Object.hasOwn(inject, name);
  return {
    ...schema,
    properties: Object.fromEntries(Object.entries(schema.properties).filter(([name]) => fromCaller(name))),
    ...(schema.required !== undefined && { required: requiredOf(schema).filter(fromCaller) }),
    ...(!isOpen && { additionalProperties: false }),
  };
}

/** A manifest within its revision. Schemas compile on first use. */
export class Tool {
  readonly name: string;
  readonly alias: string;
  readonly isBuiltIn: boolean;
  readonly isWrite: boolean;
  readonly risk: 'low' | 'medium' | 'high';
  readonly inputSchema: JsonObject;
  private inputValidator?: Validate;
  private outputValidator?: Validate;

  constructor(
    readonly manifest: ToolManifest,
    readonly revision: Revision,
    private readonly schemas: SchemaCompiler,
    /** Set if the tool is a flow, which the router runs. */
    readonly flow?: Flow,
  ) {
    this.name = manifest.name;
    this.alias = portableAlias(manifest.name);
    this.isBuiltIn = manifest.backend === BUILT_IN_BACKEND;
    this.isWrite = manifest.category === 'write';
    this.risk = manifest.risk_level ?? (this.isWrite ? 'high' : 'low');
    this.inputSchema = schemaForCallers(manifest);
  }

  /** Absent for a built-in tool and a flow. */
  get backend(): Backend | undefined {
    return this.revision.backends.get(this.manifest.backend);
  }

  get validateInput(): Validate {
    return (this.inputValidator ??= this.schemas.compile(this.inputSchema));
  }

  get validateOutput(): Validate {
    const { output_schema: schema } = this.manifest;
    return (this.outputValidator ??= schema ? this.schemas.compile(schema) : () => []);
  }
}
