import type { AskData, CallData, Progress, ProblemReason, Resolution, Result } from '@reach/contracts';

/** The shape of what `reach types` writes. */
export type ToolTypes<Tools> = { [Name in keyof Tools]: { input: unknown; output: unknown } };

export type AnyTools = Record<string, { input: object | string; output: unknown }>;

export type ResultOf<Output> = Omit<Result, 'output'> & { output?: Output };

/** A function is asked before each request, so it can renew the token. */
export type Token = string | (() => string | Promise<string>);

export async function tokenFrom(token: Token | undefined): Promise<string> {
  const value = typeof token === 'function' ? await token() : token;
  if (!value) throw new RequestError('missing_token', 'The client was given no token.');
  return value;
}

export interface WaitOptions {
  /** Stops the waiting, not the request; `cancel` withdraws that. */
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
}

export interface AskOptions extends WaitOptions {
  /** Store an id of your own first, and after a crash the same request gives the same result. */
  id?: string;
  session?: string;
  deadline?: Date;
}

export interface CallOptions extends AskOptions {
  idempotencyKey?: string;
  /** Times to call again under a new id, after a result that had no effect and says to: 2. Never with your own `id`. */
  retries?: number;
}

/** For the calls that a model makes. */
export interface TurnOptions extends WaitOptions {
  session?: string;
  /** If false, the model is told at once that a call awaits approval. True by default. */
  waitForApproval?: boolean;
}

export type RequestEvent =
  | { type: 'reach.progress'; data: Progress }
  | { type: 'reach.result'; data: Result }
  | { type: 'reach.resolution'; data: Resolution };

export type OutgoingRequest = { id: string } & ({ type: 'call'; data: CallData } | { type: 'ask'; data: AskData });

/**
 * There is no result. With the reason `no_answer` the request may have been taken: send it again under `requestId`,
 * or look that up.
 */
export class RequestError extends Error {
  override readonly name = 'RequestError';

  constructor(
    readonly reason: ProblemReason | 'no_answer',
    message: string,
    readonly requestId?: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}
