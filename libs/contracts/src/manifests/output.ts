import { z } from 'zod';
import { KIB } from '../limits.ts';
import { Count, Expression, JsonPointer } from './common.ts';

export const AGGREGATES = ['count', 'count_by', 'sum', 'mean', 'min', 'max'] as const;
export type Aggregate = (typeof AGGREGATES)[number];

const Figure = z.union(
  [
    Expression.describe('A CEL expression on `output`'),
    z.partialRecord(z.enum(AGGREGATES), JsonPointer).refine((one) => Object.keys(one).length === 1),
  ],
  `must be a CEL expression, or one of ${AGGREGATES.join(', ')} with a JSON Pointer`,
);

const ListLengths = z
  .record(z.string().regex(/^\//, 'must be a JSON Pointer; / is the output itself'), z.int().nonnegative())
  .default({});

const TokenBudget = z.int().min(100);

const View = z.strictObject({
  fields: z.array(JsonPointer).min(1).optional().describe('Show only these; a name passes through lists'),
  first: ListLengths.describe('Lists, and how many of their first items to show'),
  last: ListLengths.describe('Lists, and how many of their last items to show'),
  summary: z.record(z.string(), Figure).default({}).describe('Computed from all that the caller may see'),
  max_tokens: TokenBudget.optional().describe('The most that the output may cost a model'),
});
export type View = z.infer<typeof View>;

/** The fields of a tool's manifest that say how much of its output is shown. */
export const toolOutput = { view: View.optional() };

/** With its envelope, a result must fit in a Kafka record of 1 MiB. */
export const MAX_INLINE_BYTES = 900 * KIB;

const InlineBytes = Count.min(KIB).max(MAX_INLINE_BYTES);

export const tenantOutput = {
  max_inline_bytes: InlineBytes.default(256 * KIB),
  max_model_inline_bytes: InlineBytes.default(16 * KIB).describe('For calls over MCP and the steps of an ask'),
  max_output_tokens: TokenBudget.optional().describe('For every tool whose view sets no `max_tokens`'),
};
