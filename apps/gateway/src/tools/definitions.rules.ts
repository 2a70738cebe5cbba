import { schemaForModel, strictSchemaForModel, type Tool } from '@reach/catalog';
import { CALL_TOOL, type JsonObject, type ToolFormat } from '@reach/contracts';

/** What a definition is made from. */
export type Offer = Pick<Tool, 'alias' | 'inputSchema' | 'isWrite' | 'isBuiltIn'> & {
  manifest: { description: string };
};

/** Stands for the tools that a compact listing only names. */
export const callToolOffer = (index: string): Offer => ({
  alias: CALL_TOOL,
  isWrite: true,
  isBuiltIn: false,
  manifest: {
    description: `Use to call a tool that is not defined here. Get its arguments from reach_search_tools or reach_describe_tool first.\n${index}`,
  },
  inputSchema: {
    type: 'object',
    properties: { name: { type: 'string' }, arguments: { type: 'object', additionalProperties: true } },
    required: ['name'],
    additionalProperties: false,
  },
});

/**
 * No manifest says that a write only adds, so each may destroy. Nor is one idempotent in MCP's sense: a backend that
 * honours keys still acts twice on two requests.
 */
const annotationsOf = ({ isWrite, isBuiltIn }: Offer) => ({
  readOnlyHint: !isWrite,
  destructiveHint: isWrite,
  idempotentHint: !isWrite,
  openWorldHint: isWrite || !isBuiltIn,
});

function define(offer: Offer, format: ToolFormat, mayBeStrict: boolean): JsonObject {
  const { inputSchema } = offer;
  const named = { name: offer.alias, description: offer.manifest.description };
  switch (format) {
    case 'openai':
    case 'openai-responses': {
      const strict = mayBeStrict && strictSchemaForModel(inputSchema);
      const definition = {
        ...named,
        parameters: strict || schemaForModel(inputSchema, 'openai'),
        strict: Boolean(strict),
      };
      return { type: 'function', ...(format === 'openai' ? { function: definition } : definition) };
    }
    case 'anthropic':
      return { ...named, input_schema: schemaForModel(inputSchema, 'anthropic') };
    case 'gemini':
      return { ...named, parametersJsonSchema: schemaForModel(inputSchema, 'gemini') };
    case 'mcp':
      // Clients hand these schemas to their model as they are, so they meet the strictest rules on names.
      return { ...named, inputSchema: schemaForModel(inputSchema, 'anthropic'), annotations: annotationsOf(offer) };
  }
}

/** The value of the provider's `tools` parameter. */
export function defineTools(offers: Offer[], format: ToolFormat, mayBeStrict = true): JsonObject[] {
  const definitions = offers.map((offer) => define(offer, format, mayBeStrict));
  return format === 'gemini' && definitions.length ? [{ functionDeclarations: definitions }] : definitions;
}
