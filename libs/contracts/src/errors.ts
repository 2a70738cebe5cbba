import { z } from 'zod';

export const Dimension = z.enum(['tool', 'context', 'data', 'permission', 'output']);
export type Dimension = z.infer<typeof Dimension>;

const ERROR_TYPES = {
  unknown_tool: { dimension: 'tool', retryable: false },
  invalid_arguments: { dimension: 'tool', retryable: false },
  idempotency_conflict: { dimension: 'tool', retryable: false },
  deadline_exceeded: { dimension: 'tool', retryable: true },
  unavailable: { dimension: 'tool', retryable: true },
  timeout: { dimension: 'tool', retryable: true },
  backend_error: { dimension: 'tool', retryable: false },
  interrupted: { dimension: 'tool', retryable: false },
  cancelled: { dimension: 'tool', retryable: false },
  forbidden: { dimension: 'permission', retryable: false },
  quota_exceeded: { dimension: 'permission', retryable: true },
  approval_denied: { dimension: 'permission', retryable: false },
  approval_expired: { dimension: 'permission', retryable: true },
  needs_person: { dimension: 'context', retryable: false },
  model_failed: { dimension: 'context', retryable: true },
  not_found: { dimension: 'data', retryable: false },
  invalid_output: { dimension: 'output', retryable: false },
} as const satisfies Record<string, { dimension: Dimension; retryable: boolean }>;
export type ErrorType = keyof typeof ERROR_TYPES;

export const FieldProblem = z.object({
  path: z.string().describe('A JSON Pointer to the field'),
  expected: z.string(),
  received: z.unknown().optional(),
});
export type FieldProblem = z.infer<typeof FieldProblem>;

export const ReachError = z.object({
  type: z.string().describe(`${Object.keys(ERROR_TYPES).join(', ')}, or a type from the tool's own \`errors\``),
  dimension: Dimension,
  retryable: z.boolean().describe('Whether the same call, under a new id, is safe and may succeed later'),
  message: z.string(),
  retry_after_ms: z.int().optional(),
  details: z.array(FieldProblem).optional(),
});
export type ReachError = z.infer<typeof ReachError>;

export const reachError = (type: ErrorType, message: string, more?: Partial<ReachError>): ReachError => ({
  type,
  ...ERROR_TYPES[type],
  message,
  ...more,
});

export const deadlineExceeded = (): ReachError =>
  reachError('deadline_exceeded', "The request's deadline passed before it could be sent.");

/** Why a request was not taken at all, and the HTTP status that says so. */
export const PROBLEM_STATUS = {
  invalid_json: 400,
  invalid_request: 400,
  too_deep: 400,
  missing_token: 401,
  invalid_token: 401,
  expired_token: 401,
  wrong_tenant: 401,
  forbidden: 403,
  not_found: 404,
  conflict: 409,
  too_large: 413,
  internal_error: 500,
  unavailable: 503,
} as const;
export type ProblemReason = keyof typeof PROBLEM_STATUS;

/** A request that can't be taken: a dead letter on Kafka, `application/problem+json` over HTTP. */
export class Problem extends Error {
  constructor(
    readonly reason: ProblemReason,
    message: string,
  ) {
    super(message);
  }
}

export const idConflict = (id: string): Problem =>
  new Problem('conflict', `The id "${id}" was already used for a different request. Send this one under a new id.`);

/** Returns what a caller sent as the schema's type, or throws a Problem that names each bad field. */
export function parseInput<T>(schema: z.ZodType<T>, input: unknown): T {
  const parsed = schema.safeParse(input);
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues.map(({ path, message }) => (path.length ? `${path.join('.')}: ` : '') + message);
  throw new Problem('invalid_request', faults.slice(0, 10).join('; ').slice(0, 2000));
}
