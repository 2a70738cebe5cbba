import { Metric } from './metric.ts';

const ofType =
  (type: Metric['type']) =>
  <Label extends string>(name: string, help: string, ...labels: Label[]) =>
    new Metric(type, `reach_${name}`, help, labels);
const [counter, gauge, histogram] = [ofType('counter'), ofType('gauge'), ofType('histogram')];

const ENDING = ['status', 'dimension', 'error'] as const;

/** No label takes a value that a caller chooses. */
// prettier-ignore
export const metrics = {
  requests: counter('requests_total', "Results of agents' requests", 'tenant', 'kind', ...ENDING),
  requestSeconds: histogram('request_duration_seconds', 'From acceptance to result, without approved calls', 'kind'),
  toolCalls: counter('tool_calls_total', 'Results of calls, the steps of asks and flows too', 'tenant', 'tool', ...ENDING),
  attemptSeconds: histogram('backend_attempt_duration_seconds', 'Attempts at backends', 'tenant', 'backend', 'outcome'),
  searches: counter('searches_total', 'Searches for tools', 'tenant', 'match', 'degraded'),
  decisions: counter('decisions_total', 'Decisions of asks, and what they lacked', 'tenant', 'decider', 'lacking'),
  firstTries: counter('first_tries_total', "Whether the search's first tool was in the right domain", 'tenant', 'outcome'),
  modelSeconds: histogram('model_request_duration_seconds', 'Requests to language models', 'tenant', 'model', 'outcome'),
  modelTokens: counter('model_tokens_total', 'Tokens, as providers report them', 'tenant', 'model', 'type'),
  deliveries: counter('deliveries_total', 'Attempts to send or revoke a notification', 'tenant', 'channel', 'outcome'),
  deadLetters: counter('dead_letters_total', 'Records that were set aside', 'topic', 'reason'),

  services: gauge('service_running', '1 for each service in this process', 'service'),
  checks: gauge('failing_checks', 'Readiness checks that fail'),
  unresolved: gauge('unresolved_writes', 'Writes that ended unknown and have no resolution', 'tenant'),
  unresolvedAge: gauge('unresolved_oldest_age_seconds', 'The age of the oldest of them', 'tenant'),
  approvals: gauge('pending_approvals', 'Approvals that await a decision', 'tenant'),
  approvalAge: gauge('approval_oldest_age_seconds', 'The age of the oldest of them', 'tenant'),
  breakers: gauge('breaker_open', '1 while a breaker is open', 'tenant', 'breaker'),
  backendsDown: gauge('backend_down', "1 while all of a backend's endpoints fail their probe", 'tenant', 'backend'),
  quotas: gauge('quota_used_ratio', "The used share of a tenant's daily quota or budget", 'tenant', 'rule'),
  lag: gauge('consumer_lag', 'Records after the committed offsets', 'group', 'topic'),
  readings: gauge('reading_failed', '1 if a source of gauges did not answer this scrape', 'source'),
};
