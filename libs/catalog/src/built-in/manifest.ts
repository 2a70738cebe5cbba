import { ToolManifest } from '@reach/contracts';
import { z } from 'zod';

/** No tenant's backend can have this name. */
export const BUILT_IN_BACKEND = '(built in)';

type Fields = Partial<z.input<typeof ToolManifest>> & { name: string; description: string; category: 'read' | 'write' };

/** A tool that every tenant has. Each is low risk, and safe to run again. */
export const builtInTool = (fields: Fields, input: z.ZodObject): ToolManifest => ({
  ...ToolManifest.parse({
    version: '1.0.0',
    risk_level: 'low',
    auth_scopes: [],
    backend: 'none',
    execution: { idempotent: true },
    input_schema: z.toJSONSchema(input, { io: 'input' }),
    ...fields,
  }),
  backend: BUILT_IN_BACKEND,
});
