import type { JsonObject } from '@reach/contracts';
import { oncePer } from '@reach/runtime';
import { geminiSchema } from './gemini.rules.ts';
import { withObjectRoot, withPlainKeys } from './merge.rules.ts';
import { normalize } from './normal.rules.ts';
import { strictSchema } from './openai.rules.ts';

const normalOf = oncePer(normalize);
const plainOf = oncePer((schema: JsonObject) => withObjectRoot(normalOf(schema)));
const strictOf = oncePer((schema: JsonObject) => strictSchema(normalOf(schema)) ?? false);

const REWRITERS = {
  openai: plainOf,
  anthropic: oncePer((schema: JsonObject) => withPlainKeys(plainOf(schema))),
  gemini: oncePer((schema: JsonObject) => geminiSchema(plainOf(schema))),
};

/** A tool's input schema as the provider accepts it. It may allow more; the router holds calls to the original. */
export const schemaForModel = (inputSchema: JsonObject, provider: keyof typeof REWRITERS): JsonObject =>
  REWRITERS[provider](inputSchema);

/** The same for OpenAI's strict mode, if that can express it. */
export const strictSchemaForModel = (inputSchema: JsonObject): JsonObject | undefined =>
  strictOf(inputSchema) || undefined;
