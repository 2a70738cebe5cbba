import type { JsonObject } from '@reach/contracts';
import { argumentsOf } from '../tools/fields.rules.ts';

export type Manifest = JsonObject & { name: string; description: string; category: string; auth_scopes: string[] };

/** The body of POST /v1/catalog/additions. */
export interface Draft {
  tools: Manifest[];
  backends: Record<string, JsonObject>;
  grants: Record<string, string[]>;
}

export interface BackendForm {
  name: string;
  url: string;
  auth: 'none' | 'bearer' | 'api_key';
  header: string;
  secret: string;
}

export interface Parameter {
  name: string;
  type: string;
  required: boolean;
  description: string;
  example: string;
}

export interface ToolForm {
  name: string;
  version: string;
  description: string;
  method: string;
  path: string;
  /** `read`, or the risk of a write. */
  effect: string;
  scopes: string[];
  parameters: Parameter[];
}

/** Only the name of a secret is ever typed here. */
export function backendOf({ url, auth, header, secret }: BackendForm): JsonObject {
  const plain = { type: 'http', url: url.trim() };
  if (auth === 'none') return plain;
  const credentials: JsonObject = auth === 'bearer' ? { token: { secret } } : { name: header, key: { secret } };
  return { ...plain, auth: { type: auth, ...credentials } };
}

export function manifestOf(form: ToolForm, backend: string): Manifest {
  const { name, version, description, method, path, effect, scopes, parameters } = form;
  const example = argumentsOf(
    parameters.map((one) => ({ name: one.name, kind: one.type === 'string' ? 'text' : 'json' })),
    parameters.map((one) => one.example),
  );
  const properties = parameters.map(({ name: key, type, description: about }) => [
    key,
    { type, ...(about && { description: about }) },
  ]);
  const required = parameters.filter((one) => one.required).map((one) => one.name);
  const isWhole = parameters.length > 0 && required.every((key) => Object.hasOwn(example, key));
  return {
    name,
    version,
    description,
    category: effect === 'read' ? 'read' : 'write',
    ...(effect !== 'read' && { risk_level: effect }),
    auth_scopes: scopes,
    input_schema: { type: 'object', properties: Object.fromEntries(properties) as JsonObject, required },
    ...(isWhole && { example_arguments: [example] }),
    backend,
    http: { method, path },
  };
}

/** Each `{name}` in the path needs a parameter. */
export function withPathParameters(path: string, parameters: Parameter[]): Parameter[] {
  const named = new Set([...path.matchAll(/\{([^{}]+)\}/g)].map(([, name = '']) => name));
  const missing = [...named].filter((name) => !parameters.some((one) => one.name === name));
  return [...parameters, ...missing.map((name) => ({ ...NEW_PARAMETER, name }))];
}

export const NEW_PARAMETER: Parameter = { name: '', type: 'string', required: true, description: '', example: '' };

export const scopesIn = (tools: Manifest[]): string[] => [...new Set(tools.flatMap((tool) => tool.auth_scopes))];
