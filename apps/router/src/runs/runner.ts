import { Injectable } from '@nestjs/common';
import { Bus } from '@reach/bus';
import { Catalog, type Revision } from '@reach/catalog';
import { DAY_MS, requestKey, RouteAsk, RouteCall, type RunStatus, WithdrawCall } from '@reach/contracts';
import { HOLD_MS } from '@reach/database';
import { Lifecycle } from '@reach/runtime';
import type { Trace } from '@reach/telemetry';
import { Decider } from '../asks/decider.ts';
import { measureDecision } from '../asks/measure.ts';
import { redactText, secretsIn } from '../trails/redaction.rules.ts';
import { RouteStore } from '../trails/route.store.ts';
import { advance } from './advance.rules.ts';
import { CANCELLED } from './ending.rules.ts';
import { HeldRuns } from './held-runs.ts';
import { RunPublisher } from './run-publisher.ts';
import { RunStore } from './run.store.ts';
import { type Input, isOpen, isSettled, needsDecision, type Run, type Step } from './run.ts';
import { callerOf, requestFor } from './step.rules.ts';

/** What a stored change leaves to do. If this process dies first, the row comes due and it is done then. */
export interface Chores {
  run: Run;
  version: number;
  revision: Revision;
  send: Step[];
  publish: boolean;
}

/** Loads a run, advances it, saves it, and only then acts on it. */
@Injectable()
export class Runner {
  /** Steps end together, and would keep losing the compare-and-set to each other. */
  private readonly turns = new Map<string, Promise<unknown>>();

  constructor(
    private readonly bus: Bus,
    private readonly catalog: Catalog,
    private readonly store: RunStore,
    private readonly routes: RouteStore,
    private readonly decider: Decider,
    private readonly publisher: RunPublisher,
    private readonly lifecycle: Lifecycle,
    private readonly held: HeldRuns,
  ) {}

  /** Resolves once the input is stored. Its sender may hold a place that the next step needs, so nobody awaits that. */
  async tell(key: string, input: Input, trace: Trace): Promise<void> {
    const chores = await this.apply(key, input);
    if (chores) this.lifecycle.spawn('a run', this.carryOut(chores, trace));
  }

  /** `lost`: another writer stored this version first. */
  async commit(before: Run, version: number, input: Input): Promise<Chores | 'unchanged' | 'lost'> {
    const revision = await this.catalog.of(before.request);
    const run = advance(before, input, revision, Date.now());
    if (run === before) return 'unchanged';
    const spans = { dueInMs: HOLD_MS, trailMs: revision.settings.asks.trail_days * DAY_MS };
    const conversation = run.conversation === before.conversation ? undefined : run.conversation;
    if (!(await this.store.save(run, version, spans, conversation))) return 'lost';
    const publish = run.event !== before.event || run.resolution !== before.resolution;
    return { run, version, revision, send: run.steps.slice(before.steps.length).filter(isOpen), publish };
  }

  carryOut(chores: Chores, trace: Trace): Promise<void> {
    return this.held.during(requestKey(chores.run.request), this.doChores(chores, trace));
  }

  private async doChores(chores: Chores, trace: Trace): Promise<void> {
    const { run, version, revision, send, publish } = chores;
    const { parent } = run.request.origin;
    if (publish && run.event) {
      const waiting = run.steps.find((step) => isOpen(step) && step.waiting)?.waiting;
      if (parent && waiting) await this.tell(parent.id, { kind: 'waits', step: run.request.id, waiting }, trace);
      await this.publisher.publish(run, version, revision, trace);
    }
    await Promise.all(
      send.map((step) => {
        const request = requestFor(run, step, revision);
        return 'text' in request ? this.bus.send(RouteAsk, request, trace) : this.bus.send(RouteCall, request, trace);
      }),
    );
    if (needsDecision(run)) await this.decide(run, revision, trace);
  }

  /** Returns how the run then stands. Steps that were sent already are waited for, as ever. */
  async cancel(key: string, trace: Trace): Promise<RunStatus | undefined> {
    await this.tell(key, { kind: 'cancel' }, trace);
    const run = (await this.store.find(key))?.run;
    if (!run || isSettled(run)) return run?.status;
    for (const step of run.steps.filter(isOpen)) {
      const { status } = await this.bus.ask(WithdrawCall, { caller: callerOf(run.request, step), id: step.id }, trace);
      if (status === 'cancelled') await this.tell(key, { kind: 'ended', step: step.id, result: CANCELLED }, trace);
    }
    return (await this.store.find(key))?.run?.status;
  }

  private async decide(run: Run, revision: Revision, trace: Trace): Promise<void> {
    const decision = await trace
      .child('router.decide')
      .around(async (hop) => measureDecision(await this.decider.decide(run, revision, hop), revision, hop));
    const chores = await this.apply(requestKey(run.request), { kind: 'decided', round: run.rounds.length, decision });
    if (!chores) return;
    const { route } = decision;
    if (route) {
      const query = redactText(
        route.query,
        secretsIn(
          chores.run.rounds.flatMap(({ calls }) => calls),
          revision,
        ),
      );
      this.lifecycle.spawn('keeping a route', this.routes.save(run.request.caller, { ...route, query }, revision));
    }
    await this.carryOut(chores, trace);
  }

  private apply(key: string, input: Input): Promise<Chores | undefined> {
    const attempt = async () => {
      for (;;) {
        const row = await this.store.find(key);
        const chores = row?.run ? await this.commit(row.run, row.version + 1, input) : 'unchanged';
        if (chores !== 'lost') return chores === 'unchanged' ? undefined : chores;
      }
    };
    const turn = (this.turns.get(key) ?? Promise.resolve()).then(attempt, attempt);
    this.turns.set(key, turn);
    return turn.finally(() => this.turns.get(key) === turn && this.turns.delete(key));
  }
}
