import { type AuditPage, type AuditRecord, type RunTrail, stringifyJson, type Trail } from '@reach/contracts';
import { GatewayClient } from '../gateway.client.ts';
import type { Options } from './access.commands.ts';
import { printFields, printJson, printLine, whoOf, withQuery } from './show.ts';

const FILTERS = ['agent', 'user', 'tool', 'resource', 'status', 'kind', 'since', 'until', 'limit', 'cursor'] as const;

const join = (...parts: (string | false | undefined)[]) => parts.filter(Boolean).join('  ');

/** Here --agent and --user say whom to look for, not who looks. */
export const asAuditor = (options: Options) => GatewayClient.asOperator({ ...options, user: undefined });

function summarize(record: AuditRecord): string {
  const { time, kind, action, details, tool, status, rule, request_id: id } = record;
  const what = action ? join(action, stringifyJson(details ?? {})) : join(id, tool, status, rule && `(${rule})`);
  return join(time, kind.padEnd(10), whoOf(record), what);
}

export async function search(options: Options<Partial<Record<(typeof FILTERS)[number], string>>>): Promise<void> {
  const path = withQuery('/v1/audit', Object.fromEntries(FILTERS.map((name) => [name, options[name]])));
  const page = await (await asAuditor(options)).send<AuditPage>('GET', path);
  if (options.json) return printJson(page);
  if (!page.records.length) console.log('No record matches.');
  for (const record of page.records) printLine(summarize(record));
  if (page.next) console.log(`There are more: --cursor ${page.next}`);
}

type Field = [label: string, text: string | undefined];

function approvalFields({ call, records }: Trail): Field[] {
  const approval = call?.approval ?? records.findLast((record) => record.approval)?.approval;
  if (!approval) return [];
  const { id, state, reason, requested_at: asked, decided_at: decided, decided_by: by, note } = approval;
  const closing: Field[] = state === 'pending' ? [] : [[state, join(decided, by && `by ${by}`, note && `"${note}"`)]];
  return [['approval', join(asked, id, reason)], ...closing];
}

function callFields(trail: Trail, call: AuditRecord): Field[] {
  const { error, status, replayed } = call;
  const resolution = trail.records.find(({ kind }) => kind === 'resolution');
  return [
    [
      'received',
      call.received_at && join(call.received_at, `via ${call.via}`, call.parent_id && `as a step of ${call.parent_id}`),
    ],
    ['session', call.session],
    ['tool', join(call.tool, call.revision && `(revision ${call.revision})`)],
    ['arguments', call.arguments === undefined ? undefined : stringifyJson(call.arguments)],
    ['resource', call.resource],
    ['rule', call.rule],
    ...approvalFields(trail),
    ...trail.attempts.map(({ endpoint, ms, status: code, fault }, index): Field => [
      `attempt ${index + 1}`,
      join(endpoint, code !== undefined && `status ${code}`, `${ms} ms`, fault),
    ]),
    ['outcome', join(call.time, status, replayed && '(replayed)', error && `${error.type}: ${error.message}`)],
    ['resolution', resolution && join(resolution.time, resolution.status, stringifyJson(resolution.details))],
    ['trace', call.trace_id],
  ];
}

const runFields = (run: RunTrail): Field[] => [
  [run.kind, join(run.time, run.text ?? run.tool)],
  ['session', run.session],
  ...run.rounds.flatMap(({ at, by, candidates, decision, calls, said }): Field[] => [
    ['candidates', candidates.map(({ tool, score }) => `${tool} ${score.toFixed(2)}`).join(', ') || undefined],
    ['decision', join(at, `${decision} by ${by}`, ...calls.map(({ tool }) => tool), said)],
  ]),
  ...run.steps.map((step): Field => [
    'step',
    join(
      step.started,
      step.request_id,
      step.tool,
      stringifyJson(step.arguments ?? step.text ?? {}),
      step.status,
      step.error,
    ),
  ]),
  ['outcome', run.status],
  ['trace', run.trace_id],
];

export async function explain(id: string, options: Options): Promise<void> {
  const path = withQuery(`/v1/audit/requests/${encodeURIComponent(id)}`, { agent: options.agent });
  const trail = await (await asAuditor(options)).send<Trail>('GET', path);
  if (options.json) return printJson(trail);
  const { call, run } = trail;
  printFields([
    ['request', `${id}, by ${whoOf(call ?? run ?? trail)}`],
    ...(call ? callFields(trail, call) : []),
    ...(run ? runFields(run) : []),
  ]);
}
