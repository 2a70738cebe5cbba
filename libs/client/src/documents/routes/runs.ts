import {
  AUDIT_SCOPE,
  DryRouteBody,
  type LabelledRoute,
  MarkRouteBody,
  Progress,
  type RouteSuggestion,
  RunQuery,
  RunsQuery,
  type RunSummary,
  Status,
} from '@reach/contracts';
import { z } from 'zod';
import { AnyObject, needing, type Routes } from '../route.ts';

const text = z.string();
const next = text.optional();

const Run = z.object({
  request_id: text,
  agent: text,
  user: text.optional(),
  session: text.optional(),
  kind: z.enum(['ask', 'flow']),
  text: text.optional(),
  tool: text.optional(),
  status: z.union([Status, Progress.shape.status]),
  time: text,
}) satisfies z.ZodType<RunSummary>;

const Round = z.object({
  by: z.enum(['rule', 'model']),
  candidates: z.array(AnyObject),
  exchanges: z.array(z.object({ prompt: text, answer: text, tokens: z.number() })),
  decision: z.enum(['call', 'question', 'reply', 'cancel', 'refuse']),
  calls: z.array(z.object({ tool: text, arguments: AnyObject, confidence: z.number().optional() })),
  said: text.optional(),
});

const Labelled = z.object({
  id: text,
  query: text,
  tools: z.array(text),
  routed: text.optional(),
  verdict: z.enum(['confirmed', 'corrected']),
  by: z.enum(['user', 'auditor']),
}) satisfies z.ZodType<LabelledRoute>;

const Suggestion = z.object({
  tool: text,
  examples: z.array(text),
  keywords: z.array(text),
}) satisfies z.ZodType<RouteSuggestion>;

export const runs: Routes = {
  'GET /v1/runs/{id}': {
    summary: 'See how an ask or a flow went, step by step',
    query: RunQuery,
    answer: Run.extend({ trace_id: text, rounds: z.array(Round), steps: z.array(AnyObject) }),
  },
  'POST /v1/runs/{id}/route': {
    summary: 'Say which tool an ask should have used',
    query: RunQuery,
    body: MarkRouteBody,
    answer: Labelled,
  },
  'POST /v1/routes/dry': { summary: 'See how an ask would begin, and call nothing', body: DryRouteBody, answer: Round },
  ...needing(AUDIT_SCOPE, {
    'GET /v1/runs': {
      summary: 'List asks and flows',
      query: RunsQuery,
      answer: z.object({ runs: z.array(Run), next }),
    },
    'GET /v1/routes': {
      summary: 'List the routes that were confirmed or corrected',
      query: RunsQuery,
      answer: z.object({ routes: z.array(Labelled), next }),
    },
    'GET /v1/routes/suggestions': {
      summary: 'List examples and keywords that would have routed better',
      answer: z.object({ suggestions: z.array(Suggestion) }),
    },
  }),
};
