import {
  type GrantedCall,
  type Outcome,
  question,
  type Question,
  type ServiceName,
  ToolManifest,
} from '@reach/contracts';
import { z } from 'zod';

/** No tenant's backend can have this name. */
export const BUILT_IN_BACKEND = '(built in)';

type Fields = Partial<z.input<typeof ToolManifest>> & { name: string; description: string; category: 'read' | 'write' };

/** A tool's manifest, and the question that its service answers with `@On`. */
export interface BuiltInTool extends Question<GrantedCall, Outcome> {
  manifest: ToolManifest;
}

/** A tool that every tenant has. Each is low risk, and safe to run again. */
export const builtInTool = (service: ServiceName, fields: Fields, input: z.ZodObject): BuiltInTool => ({
  ...question(service, fields.name),
  manifest: {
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
  },
});
