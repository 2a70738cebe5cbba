import { z } from 'zod';
import type { ToolOptions } from './define-tool.ts';

/** The tool's manifest, for a backend of type `function`. */
export function manifestOf(tool: ToolOptions, backend: string): Record<string, unknown> {
  const { name, version = '1.0.0', description, category, scopes, risk, input, output, errors = {}, manifest } = tool;
  const rules = Object.entries(errors).map(([type, message]) => ({
    when: `status == 422 && body.error == ${JSON.stringify(type)}`,
    type,
    message,
  }));
  return {
    name,
    version,
    description,
    category,
    ...(risk && { risk_level: risk }),
    auth_scopes: scopes,
    input_schema: z.toJSONSchema(input, { io: 'input', unrepresentable: 'any' }),
    ...(output && { output_schema: z.toJSONSchema(output, { unrepresentable: 'any' }) }),
    ...(rules.length > 0 && { errors: rules }),
    ...manifest,
    backend,
    function: { name },
  };
}
