import { z } from 'zod';
import { Name, ToolName } from '../names.ts';
import { toolAccess } from './access.ts';
import { toolBinding } from './adapters.ts';
import { JsonSchema } from './common.ts';
import { toolExecution } from './execution.ts';
import { toolOutput } from './output.ts';
import { toolRouting } from './routing.ts';
import { toolRuns } from './runs.ts';

const VERSION_RULE = 'must be a version with three numbers, such as 1.0.0';

export const ToolManifest = z.strictObject({
  name: ToolName,
  version: z.string(VERSION_RULE).regex(/^\d+\.\d+\.\d+$/, VERSION_RULE),
  category: z.enum(['read', 'write']),
  input_schema: JsonSchema,
  output_schema: JsonSchema.optional(),
  example_arguments: z
    .array(JsonSchema)
    .optional()
    .describe('Arguments of calls that would work, for models and checks'),
  backend: Name,
  ...toolRouting,
  ...toolAccess,
  ...toolBinding,
  ...toolExecution,
  ...toolOutput,
  ...toolRuns,
});
export type ToolManifest = z.infer<typeof ToolManifest>;
