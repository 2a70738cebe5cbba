import { Injectable } from '@nestjs/common';
import { asText, invalidArguments, Switches, tuningOf } from '@reach/catalog';
import { deadlineExceeded, type Outcome, type ReachError, reachError } from '@reach/contracts';
import { Interrupted, Lifecycle } from '@reach/runtime';
import { breakerIsOpen } from '@reach/status';
import { metrics, type Trace } from '@reach/telemetry';
import type { BackendRequest } from '../adapters/adapter.ts';
import type { AttemptRecord, Run } from '../calls/outcome.ts';
import { Admission } from './admission.ts';
import { type Attempt, attempt, rootCause } from './attempt.ts';
import { Backends, type LiveBackend } from './backends.ts';
import { classify, type Sign, type Verdict } from './classify.rules.ts';
import { chooseEndpoint, type Endpoint } from './endpoints.ts';
import { afterAttempt, isSafeToResend, retryPauseMs } from './retry.rules.ts';

export interface Job {
  request: BackendRequest;
  deadline: number;
  trace: Trace;
  /** For a claimed call. It resolves to whether the claim is good for one more attempt. */
  holdLease?: () => Promise<boolean>;
  /** What is known from an earlier holder of the claim. */
  before?: Outcome;
}

const LINGER_MS = 60_000;
const LEASE_CHECK_MS = 4000;
const MAX_FAULT_LENGTH = 2000;

function recordOf(endpoint: Endpoint, result: Attempt, verdict: Verdict, ms: number): AttemptRecord {
  const record = { endpoint: endpoint.name, ms: Math.round(ms) };
  if (result.kind === 'timeout') return { ...record, fault: 'timeout' };
  if (result.kind !== 'answered') return { ...record, fault: rootCause(result.cause) };
  const { status, body, unusable } = result.answer;
  const fault = verdict.outcome.status === 'succeeded' ? unusable : asText(body).slice(0, MAX_FAULT_LENGTH);
  return { ...record, status, fault };
}

/** Makes a call's attempts. The caller holds a place from Admission. */
@Injectable()
export class BackendCaller {
  constructor(
    private readonly backends: Backends,
    private readonly admission: Admission,
    private readonly switches: Switches,
    private readonly lifecycle: Lifecycle,
  ) {}

  /** Why the request can't be put to its backend at all. */
  objectionTo(request: BackendRequest): ReachError | undefined {
    const problems = this.backends.of(request.tool).adapter.check(request);
    return problems.length ? invalidArguments(problems) : undefined;
  }

  async run(job: Job): Promise<Run> {
    const { tool } = job.request;
    const breaker = this.backends.breakerFor(tool);
    const pass = breaker.admit();
    if (!pass)
      return { outcome: afterAttempt(job.before, refusal(breakerIsOpen(tool, breaker.retryAfterMs))), attempts: [] };

    const backend = this.backends.of(tool);
    const run: Omit<Run, 'outcome'> = { attempts: [] };
    const tried: Endpoint[] = [];
    let outcome = job.before;
    let sign: Sign | undefined;
    let renewals = 0;
    try {
      for (let retries = 0; ;) {
        const obstacle = await this.obstacleTo(job);
        if (obstacle) return { ...run, outcome: afterAttempt(outcome, refusal(obstacle)) };

        const endpoint = chooseEndpoint(backend.endpoints, tried, Date.now(), Math.random());
        tried.push(endpoint);
        const verdict = await this.attemptAt(backend, endpoint, job, run);
        outcome = afterAttempt(outcome, verdict.outcome);
        sign = verdict.sign ?? sign;

        // Failing over costs the backend nothing, so it needs no pause and uses up no retry.
        const canFailOver = !verdict.sent && verdict.curable && tried.length < backend.endpoints.length;
        if (canFailOver || (verdict.stale && isSafeToResend(tool) && !renewals++)) continue;
        const pauseMs = retryPauseMs(tool, verdict, retries++, job.deadline - Date.now(), Math.random());
        if (pauseMs === undefined || !(await this.pause(job, pauseMs)) || breaker.isOpen) return { ...run, outcome };
      }
    } finally {
      pass(sign);
    }
  }

  /** The lease comes last, so that nothing slow lies between its check and the send. */
  private async obstacleTo({ request: { tool, caller }, deadline, holdLease }: Job): Promise<ReachError | undefined> {
    if (Date.now() >= deadline) return deadlineExceeded();
    const disabled = this.switches.objectionTo(tool, caller.agent);
    if (disabled || !holdLease || (await holdLease())) return disabled;
    return reachError('interrupted', 'The executor was held up for too long to send the call.', { retryable: true });
  }

  private async attemptAt(
    backend: LiveBackend,
    endpoint: Endpoint,
    job: Job,
    run: Omit<Run, 'outcome'>,
  ): Promise<Verdict> {
    const { request, deadline } = job;
    const { tool } = request;
    const { timeout_ms: timeoutMs } = tuningOf(tool);
    const trace = job.trace.child(`attempt ${tool.name}`, 'client');
    const startedAt = performance.now();
    const result = await attempt(
      (exchange) => backend.adapter.send(endpoint.name, request, exchange),
      trace.traceparent,
      // Cutting a write short would turn a deadline into an `unknown`.
      tool.isWrite ? timeoutMs : Math.max(1, Math.min(timeoutMs, deadline - Date.now())),
      () => (tool.isWrite && backend.lingering < backend.config.concurrency ? LINGER_MS : 0),
    );
    const ms = performance.now() - startedAt;
    const judge = (judged: Attempt) => classify(tool, request.arguments, judged, Date.now());
    const verdict = judge(result);
    // A caller's short deadline is not the backend's fault, and must neither open its breaker nor close it.
    if (!tool.isWrite && result.kind !== 'answered' && Date.now() >= deadline - 1) {
      const error = reachError('deadline_exceeded', "The request's deadline passed before the backend had answered.");
      Object.assign(verdict, {
        outcome: { status: 'failed', error },
        sign: undefined,
        curable: false,
      } satisfies Partial<Verdict>);
    }
    if (result.kind === 'timeout' && result.late) {
      backend.lingering++;
      const late = result.late
        .then((answer) => answer && judge({ kind: 'answered', answer }).outcome)
        .finally(() => backend.lingering--);
      run.late = run.late ? firstSuccess(run.late, late) : late;
    }

    const record = recordOf(endpoint, result, verdict, ms);
    run.attempts.push(record);
    endpoint.noteAttempt(verdict.sign, verdict.sent, ms, Date.now());
    const outcome = verdict.sign === 'good' || verdict.sign === 'neutral' ? 'ok' : 'failed';
    metrics.attemptSeconds.record({ tenant: backend.tenant, backend: backend.name, outcome }, ms / 1000);
    trace.set({
      'reach.backend': backend.name,
      'reach.attempt': run.attempts.length,
      'reach.write': tool.isWrite,
      'http.response.status_code': record.status,
    });
    if ('error' in verdict.outcome) trace.fail(verdict.outcome.error.type);
    trace.end();
    // The backend may still be at work on it, so the resource stays locked for as long as its answer could have taken.
    if (result.kind === 'lost' && tool.isWrite && tool.manifest.resource)
      await this.lifecycle.waitOut(Math.max(0, timeoutMs - ms));
    return verdict;
  }

  /** Waits out a backoff and the rate limit. Returns whether to go on. */
  private async pause({ request: { tool }, deadline, holdLease }: Job, backoffMs: number): Promise<boolean> {
    const wait = async (ms: number) => {
      for (let leftMs = ms; leftMs > 0; leftMs -= LEASE_CHECK_MS) {
        await holdLease?.();
        await this.lifecycle.sleep(Math.min(leftMs, LEASE_CHECK_MS));
      }
    };
    try {
      await wait(backoffMs);
      const turn = await this.admission.bookTurn(tool, deadline);
      if (typeof turn === 'number') await wait(turn);
      return typeof turn === 'number';
    } catch (error) {
      // Another process can take over what is safe to resend. Anything else would become `unknown`, though never sent.
      if (error instanceof Interrupted && !isSafeToResend(tool)) return false;
      throw error;
    }
  }
}

const refusal = (error: ReachError): Outcome => ({ status: 'rejected', error });

const firstSuccess = (...lates: Promise<Outcome | undefined>[]): Promise<Outcome | undefined> =>
  Promise.any(
    lates.map((late) =>
      late.then((outcome) => (outcome?.status === 'succeeded' ? outcome : Promise.reject(new Error('no success')))),
    ),
  ).catch(() => undefined);
