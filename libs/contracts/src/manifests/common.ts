import { z } from 'zod';
import type { JsonObject } from '../json.ts';
import { SecretName } from '../names.ts';

export const Count = z.int().positive();

/** Node's timers overflow at 2^31 ms, so this is for spans that are waited for in a process. */
export const Milliseconds = z
  .int()
  .positive()
  .max(2 ** 31 - 1);

export const Expression = z.string().min(1).describe('A CEL expression');

export const JsonSchema = z.record(z.string(), z.unknown()) as z.ZodType<JsonObject>;

export const JsonPointer = z.string().regex(/^\//, 'must be a JSON Pointer, such as /cost_price');

export const Rate = z.strictObject({
  qps: z.number().positive().describe('Calls a second, sustained'),
  burst: Count.optional().describe("Calls at once after a quiet spell; by default one second's worth"),
});
export type Rate = z.infer<typeof Rate>;

export const SecretRef = z.strictObject({ secret: SecretName }).describe('A secret, by name');
export type SecretRef = z.infer<typeof SecretRef>;
