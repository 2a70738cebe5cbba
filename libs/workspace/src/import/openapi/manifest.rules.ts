import { bodyKindOf, type HttpBinding, type ImportOptions, type JsonObject, takesBody } from '@reach/contracts';
import type { ToolDraft } from '../write-tools.ts';
import { rankOf, readBody } from './body.rules.ts';
import { type Documents, objectIn, textIn, Unimportable } from './documents.ts';
import { clip } from './keywords.rules.ts';
import type { Operation } from './operation.rules.ts';
import { outlineOf } from './outline.rules.ts';
import { readParameters } from './parameters.rules.ts';
import { Schemas } from './schemas.rules.ts';

const MAX_DESCRIPTION_LENGTH = 800;

function describe({ source, method, path }: Operation): string {
  const [summary, details] = [clip(source.summary), clip(source.description, MAX_DESCRIPTION_LENGTH)];
  const words = clip(source.operationId)
    .replace(/(?<=[a-z])(?=[A-Z])|[_./-]+/g, ' ')
    .trim()
    .toLowerCase();
  const fromId = words && `${words.charAt(0).toUpperCase()}${words.slice(1)}.`;
  const heading = details.startsWith(summary.replace(/\.$/, '')) ? '' : summary.replace(/(?<=[\p{L}\p{M}\d])$/u, '.');
  return `${source.deprecated === true ? 'Deprecated. ' : ''}${`${heading} ${details}`.trim() || fromId || `${method} ${path}`}`;
}

/** Makes the manifests of one document. */
export class Manifests {
  private readonly inputs: Schemas;
  private readonly outputs: Schemas;
  private readonly keys: JsonObject[];

  constructor(
    private readonly documents: Documents,
    private readonly options: ImportOptions,
  ) {
    this.inputs = new Schemas(documents, 'readOnly');
    this.outputs = new Schemas(documents, 'writeOnly');
    const { components, securityDefinitions } = documents.root;
    const schemes = Object.values(objectIn(objectIn(components).securitySchemes ?? securityDefinitions));
    this.keys = schemes.map(objectIn).filter(({ type }) => type === 'apiKey');
  }

  /** `note` is told what was left out of it. */
  of(operation: Operation, name: string, backend: string, note: (message: string) => void): ToolDraft {
    const { omit = [], read_scope: readScope, write_scope: writeScope } = this.options;
    const isSupplied = (place: string, parameter: string) =>
      omit.includes(parameter) ||
      this.keys.some((key) => key.in === place && textIn(key.name).toLowerCase() === parameter.toLowerCase());
    const { path, query, places, arguments: parameters } = readParameters(operation, this.inputs, isSupplied, note);
    const body = readBody(operation, this.documents, this.inputs, parameters, omit);
    const all = [...parameters, ...body.arguments];
    const required = all.filter(([, argument]) => argument.required).map(([argument]) => argument);
    const input = this.inputs.bundle({
      type: 'object',
      properties: Object.fromEntries(all.map(([argument, { schema }]) => [argument, schema])),
      ...(required.length && { required }),
    });
    if (input.isCut) note('the deepest parts of its arguments are left for the backend to check');

    const { accept, schema: output } = this.answerOf(operation, note);
    const isWrite = takesBody(operation.method);
    const http: HttpBinding = {
      method: operation.method as HttpBinding['method'],
      path,
      ...(places.size && { parameters: Object.fromEntries(places) }),
      ...(Object.keys(query).length && { query }),
      ...(accept && { headers: { accept } }),
      ...((isWrite || body.binding !== 'none') && { body: body.binding }),
    };
    return {
      name,
      version: '1.0.0',
      description: describe(operation),
      category: isWrite ? 'write' : 'read',
      ...(isWrite && { risk_level: 'high' }),
      auth_scopes: [
        isWrite ? (writeScope ?? `${this.options.backend}.write`) : (readScope ?? `${this.options.backend}.read`),
      ],
      backend,
      http,
      input_schema: input.schema,
      ...(output && { output_schema: output }),
    };
  }

  private answerOf(operation: Operation, note: (message: string) => void): { accept?: string; schema?: JsonObject } {
    try {
      const content = operation.answer();
      const [best] = Object.keys(content).sort((a, b) => rankOf(a) - rankOf(b));
      if (best === undefined) return {};
      if (bodyKindOf(best) !== 'json' && best !== '*/*')
        return {
          accept: Object.keys(content)
            .join(', ')
            .replace(/[^ -~]/g, ''),
        };
      const accept =
        rankOf(best) && /^[ -)+-~]+$/.test(best) ? best : best === '*/*' ? 'application/json, */*' : undefined;
      const { schema } = objectIn(content[best]);
      if (!schema) return { accept };
      const strict = () => this.outputs.bundle(this.outputs.convert(schema)).schema;
      return { accept, schema: this.options.strict_output ? strict() : outlineOf(this.documents, schema) };
    } catch (error) {
      if (!(error instanceof Unimportable)) throw error;
      note(`it has no output schema, because ${error.message}`);
      return {};
    }
  }
}
