import { z } from 'zod';
import { PageQuery } from './audit.ts';
import { type AcceptedRequest, type Caller, question } from './internal.ts';
import type { Json, JsonObject } from './json.ts';
import { Name, ToolName } from './names.ts';
import { AskText } from './requests.ts';
import type { Notice, Progress, Status } from './results.ts';

/**
 * Takes a run's id in the ledger, so that no call can have it. `withdrawn`: the caller cancelled it before it came.
 * `answered`: a copy of it was refused earlier, and that result stands.
 */
export const ReserveId = question<AcceptedRequest, 'reserved' | 'withdrawn' | 'answered' | 'conflict'>(
  'executor',
  'reserve-id',
);

export type RunStatus = Status | Progress['status'];

/** Stops a run before its next step, and withdraws the steps that still can be. Nothing if there is no such run. */
export const CancelRun = question<{ caller: Caller; id: string }, RunStatus | undefined>('router', 'cancel-run');

export interface ShownCandidate {
  tool: string;
  score: number;
  reasons: string[];
}

/** One decision of an ask. */
export interface TrailRound {
  at: string;
  by: 'rule' | 'model';
  candidates: ShownCandidate[];
  /** Each request to the model; there are several if it was asked to mend its arguments. */
  exchanges: { prompt: string; answer: string; tokens: number }[];
  decision: 'call' | 'question' | 'reply' | 'cancel' | 'refuse';
  calls: { tool: string; arguments: JsonObject; confidence?: number }[];
  /** The question, reply or error. */
  said?: string;
  notices: Notice[];
}

export interface RunSummary {
  request_id: string;
  agent: string;
  user?: string;
  session?: string;
  kind: 'ask' | 'flow';
  /** What an ask said, redacted. Absent once the trail has expired. */
  text?: string;
  tool?: string;
  status: RunStatus;
  time: string;
}

export interface TrailStep {
  request_id: string;
  name: string;
  agent: string;
  tool?: string;
  arguments?: Json;
  text?: string;
  status: RunStatus | 'skipped';
  error?: string;
  started: string;
  ended?: string;
}

export interface RunTrail extends RunSummary {
  trace_id: string;
  rounds: TrailRound[];
  steps: TrailStep[];
}

/** One of an agent's runs. Without `anyUser` it must be the caller's own. */
export interface RunAddress {
  caller: Caller;
  agent: string;
  id: string;
  anyUser: boolean;
}

export const RunQuery = z.strictObject({ agent: Name.optional().describe("Whose run it is, if not the caller's own") });

export const GetTrail = question<RunAddress, RunTrail>('router', 'get-trail');

/** Whether the same words again, by this caller in this session, are a resend of the open ask with this id. */
export const MayJoinAsk = question<{ caller: Caller; session?: string; id: string }, boolean>('router', 'may-join-ask');

export const RunsQuery = PageQuery.extend({
  cursor: z
    .string()
    .regex(/^\d{1,18}$/, 'must be the `next` of the last page')
    .optional(),
});
export type RunsQuery = z.infer<typeof RunsQuery>;

export const ListRuns = question<RunsQuery & { tenant: string }, { runs: RunSummary[]; next?: string }>(
  'router',
  'list-runs',
);

export const DryRouteBody = z.strictObject({ text: AskText });

/** How an ask would begin. Nothing is called or stored. */
export const DryRoute = question<{ caller: Caller; text: string }, TrailRound>('router', 'dry-route');

export const MarkRouteBody = z.strictObject({
  tool: ToolName.nullable().describe('The tool that the ask should have used; null if none fits'),
});

/** A line of a file for `reach eval routing`. */
export interface LabelledRoute {
  id: string;
  query: string;
  tools: string[];
  /** What the router had put first. */
  routed?: string;
  verdict: 'confirmed' | 'corrected';
  by: 'user' | 'auditor';
}

export const MarkRoute = question<RunAddress & z.infer<typeof MarkRouteBody>, LabelledRoute>('router', 'mark-route');

export const ListRoutes = question<RunsQuery & { tenant: string }, { routes: LabelledRoute[]; next?: string }>(
  'router',
  'list-routes',
);

export interface RouteSuggestion {
  tool: string;
  examples: string[];
  keywords: string[];
}

export const SuggestRoutes = question<{ tenant: string }, { suggestions: RouteSuggestion[] }>(
  'router',
  'suggest-routes',
);
