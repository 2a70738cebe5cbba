import type { z } from 'zod';

/** Who is calling. Agent-Reach has checked it, and has allowed the call. */
export interface ToolContext {
  caller: { tenant: string; agent: string; user?: string; roles?: string[] };
  /** For a write: the same on every resend. */
  idempotencyKey?: string;
  /** For a long task: where to report its end. */
  callbackUrl?: string;
  traceparent?: string;
  /** Aborted when nobody waits for the answer any more. */
  signal: AbortSignal;
}

export interface ToolOptions<Input extends z.ZodType = z.ZodType, Output extends z.ZodType = z.ZodType> {
  name: string;
  /** By default 1.0.0. */
  version?: string;
  /** When to use the tool, written for a model. */
  description: string;
  category: 'read' | 'write';
  /** The caller needs all of these. */
  scopes: string[];
  /** By default low for a read and high for a write. */
  risk?: 'low' | 'medium' | 'high';
  /** Must describe an object. */
  input: Input;
  /** Fields that it doesn't name are left out of the answer. */
  output?: Output;
  /** The types of ToolError that it throws, and what the agent is told of each. */
  errors?: Record<string, string>;
  /** More fields for the manifest, such as `resource`, `mask` or `example_arguments`. */
  manifest?: Record<string, unknown>;
}

export interface ToolDefinition<
  Input extends z.ZodType = z.ZodType,
  Output extends z.ZodType = z.ZodType,
> extends ToolOptions<Input, Output> {
  run(args: z.output<Input>, context: ToolContext): z.input<Output> | Promise<z.input<Output>>;
}

/** Turns a call down. Throw it only if nothing was changed: any other error leaves a write `unknown`. */
export class ToolError extends Error {
  /** The message is for the operator's record. The agent gets the one that the tool declares for the type. */
  constructor(
    readonly type: string,
    message = type,
  ) {
    super(message);
  }
}

/** Gives `run` the types of its schemas. */
export const defineTool = <Input extends z.ZodType, Output extends z.ZodType = z.ZodUnknown>(
  tool: ToolDefinition<Input, Output>,
): ToolDefinition<Input, Output> => tool;
