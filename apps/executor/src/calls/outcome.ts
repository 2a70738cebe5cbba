import type { Outcome, ReachError } from '@reach/contracts';

/** One attempt as the operator's record shows it. It may hold a backend's raw text, so no agent sees it. */
export interface AttemptRecord {
  endpoint: string;
  ms: number;
  status?: number;
  fault?: string;
}

export interface Run {
  outcome: Outcome;
  attempts: AttemptRecord[];
  /** After a write's timeout: what its answer turns out to be, if one still comes. */
  late?: Promise<Outcome | undefined>;
}

export const rejected = (error: ReachError): Run => ({ outcome: { status: 'rejected', error }, attempts: [] });

export function unknown({ retry_after_ms: _, ...error }: ReachError): Outcome {
  const message = `${error.message} The write may or may not have happened; do not send it again.`;
  return { status: 'unknown', error: { ...error, message, retryable: false } };
}
