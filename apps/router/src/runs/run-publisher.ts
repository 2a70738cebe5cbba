import { Injectable } from '@nestjs/common';
import type { Revision } from '@reach/catalog';
import { DAY_MS, eventData, MINUTE_MS, parseStored, requestKey, type Resolution, type Status } from '@reach/contracts';
import { Signals } from '@reach/counters';
import { Results } from '@reach/service';
import { log, type Trace } from '@reach/telemetry';
import { redactRun } from '../trails/redaction.rules.ts';
import { effectsOf } from './ending.rules.ts';
import { RunStore } from './run.store.ts';
import { isSettled, type Run } from './run.ts';

const LOOK_AT_WAITING_EVERY_MS = MINUTE_MS;

/** Gets a run's stored events to those who wait for them. */
@Injectable()
export class RunPublisher {
  constructor(
    private readonly results: Results,
    private readonly signals: Signals,
    private readonly store: RunStore,
  ) {}

  async publish(run: Run, version: number, revision: Revision, trace: Trace): Promise<void> {
    const { request, event = '', resolution } = run;
    const key = requestKey(request);
    if (!isSettled(run)) {
      this.signals.wake(request);
      await this.results.publish(request, event, trace);
      return this.store.markPublished(key, version, { dueInMs: LOOK_AT_WAITING_EVERY_MS });
    }

    const status = run.status as Status;
    const { tenant, agent } = request.caller;
    this.signals.wake(request, { fingerprint: request.fingerprint, event });
    log.info({ tenant, agent, request_id: request.id, tool: request.tool, status, trace_id: trace.id }, 'run');
    await this.results.announce({ request, kind: 'result', status, event }, trace);
    if (resolution) {
      const { status: resolved } = parseStored<Resolution>(eventData(resolution));
      await this.results.announce({ request, kind: 'resolution', status: resolved, event: resolution }, trace);
    }
    const { asks, retention } = revision.settings;
    const keepDays = effectsOf(run, revision).length ? retention.write_days : retention.read_days;
    const spans = { trailMs: asks.trail_days * DAY_MS, keepMs: keepDays * DAY_MS };
    await this.store.markPublished(key, version, spans, redactRun(run, revision));
  }
}
