import { Controller } from '@nestjs/common';
import { On } from '@reach/bus';
import { Catalog, objectionToCaller, type Revision } from '@reach/catalog';
import {
  DryRoute,
  type EventData,
  fillPage,
  type LabelledRoute,
  ListRoutes,
  MarkRoute,
  Problem,
  type RouteSuggestion,
  SuggestRoutes,
  type TrailRound,
} from '@reach/contracts';
import type { Trace } from '@reach/telemetry';
import { Admission } from '../asks/admission.ts';
import { roundOf } from '../asks/ask.rules.ts';
import { Decider, refusalOf } from '../asks/decider.ts';
import { RunStore } from '../runs/run.store.ts';
import type { Run } from '../runs/run.ts';
import { redactRun } from './redaction.rules.ts';
import { RouteStore } from './route.store.ts';
import { suggestFrom } from './suggestion.rules.ts';
import { routedTo } from './trail.rules.ts';
import { runAt } from './trails.handler.ts';

const ROUTES_LEARNT_FROM = 5000;

/** Trying routes, judging them, and learning from those judged. */
@Controller()
export class RoutesHandler {
  constructor(
    private readonly catalog: Catalog,
    private readonly admission: Admission,
    private readonly decider: Decider,
    private readonly runs: RunStore,
    private readonly routes: RouteStore,
  ) {}

  @On(DryRoute)
  async dryRoute({ caller, text }: EventData<typeof DryRoute>, trace: Trace): Promise<TrailRound> {
    const revision = await this.revisionOf(caller.tenant);
    const origin: Run['request']['origin'] = {
      via: 'http',
      receivedAt: Date.now(),
      traceparent: trace.traceparent,
      watchers: [],
    };
    const request = { id: crypto.randomUUID(), caller, origin, text, fingerprint: '', revision: revision.id };
    const error = await this.admission.admit(request, revision, trace);
    const run: Run = { request, status: 'running', steps: [], rounds: [] };
    const decision = error ? refusalOf(request, error) : await this.decider.decide(run, revision, trace);
    return roundOf(decision, Date.now());
  }

  @On(MarkRoute)
  async mark({ tool: name, ...address }: EventData<typeof MarkRoute>): Promise<LabelledRoute> {
    const run = await runAt(this.runs, address);
    const revision = await this.revisionOf(address.caller.tenant);
    const { id, caller, text: query } = redactRun(run, revision).request;
    if (query === undefined) throw new Problem('invalid_request', 'Only an ask has a route; this is a flow.');
    const tool = name === null ? undefined : revision.findTool(name);
    if (name !== null && (!tool || (!address.anyUser && objectionToCaller(tool, address.caller))))
      throw new Problem('invalid_request', `tool: there is no tool "${name}".`);
    const routed = routedTo(run);
    const verdict = tool?.name === routed ? 'confirmed' : 'corrected';
    const route: LabelledRoute = {
      id,
      query,
      tools: tool ? [tool.name] : [],
      routed,
      verdict,
      by: address.anyUser ? 'auditor' : 'user',
    };
    await this.routes.save(caller, route, revision);
    return route;
  }

  @On(ListRoutes)
  async list({ tenant, ...page }: EventData<typeof ListRoutes>): Promise<{ routes: LabelledRoute[]; next?: string }> {
    const all = await this.routes.newest(tenant, page);
    const rows = fillPage(all);
    const isLast = all.length < page.limit && rows.length === all.length;
    return { routes: rows.map(({ route }) => route), next: isLast ? undefined : rows.at(-1)?.seq };
  }

  @On(SuggestRoutes)
  async suggest({ tenant }: EventData<typeof SuggestRoutes>): Promise<{ suggestions: RouteSuggestion[] }> {
    const rows = await this.routes.newest(tenant, { limit: ROUTES_LEARNT_FROM });
    return {
      suggestions: suggestFrom(
        rows.map(({ route }) => route),
        await this.revisionOf(tenant),
      ),
    };
  }

  private async revisionOf(tenant: string): Promise<Revision> {
    const revision = await this.catalog.expect(tenant);
    if (!revision) throw new Problem('wrong_tenant', `There is no tenant "${tenant}".`);
    return revision;
  }
}
