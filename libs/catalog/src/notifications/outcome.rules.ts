import { type Ended, eventData, isObject, type JsonObject, type OutcomeRule, parseStored } from '@reach/contracts';
import { oncePer } from '@reach/runtime';
import { policyDomainOf } from '../access.rules.ts';
import { domainOf } from '../domain.rules.ts';
import { Expressions } from '../expression.ts';
import type { Revision } from '../revision.ts';

/** What rules and their templates see of an outcome. */
export interface OutcomeVariables {
  result: JsonObject;
  args: JsonObject;
  tool: { name: string; domain: string; category: string; long_running: boolean };
}

/** What an output adapter sees. A message that no outcome caused has an empty `result`. */
export interface OutputVariables extends OutcomeVariables {
  message: { id: string; title: string; body: string; priority: string; receiver: string; link: string };
}

export const OUTCOME_VARIABLES = {
  result: 'map',
  args: 'map',
  tool: { name: 'string', domain: 'string', category: 'string', long_running: 'bool' },
};
export const OUTPUT_VARIABLES = { ...OUTCOME_VARIABLES, message: 'map' };

export const OUTCOME_EXPRESSIONS = new Expressions<OutcomeVariables>(OUTCOME_VARIABLES);
export const OUTPUT_EXPRESSIONS = new Expressions<OutputVariables>(OUTPUT_VARIABLES);

export function variablesOfOutcome({ request, event }: Ended, revision: Revision): OutcomeVariables {
  const tool = revision.findTool(request.tool ?? '');
  return {
    result: parseStored(eventData(event)),
    args: 'arguments' in request && isObject(request.arguments) ? request.arguments : {},
    tool: {
      name: request.tool ?? '',
      domain: tool ? (domainOf(tool) ?? policyDomainOf(tool)) : '',
      category: tool?.manifest.category ?? '',
      long_running: Boolean(tool?.manifest.long_running),
    },
  };
}

const rulesOf = oncePer((revision: Revision) =>
  Object.entries(revision.definition.channels.rules).map(([name, rule]) => ({
    name,
    rule,
    holds: rule.when ? OUTCOME_EXPRESSIONS.compileCondition(rule.when) : () => true,
  })),
);

function isAbout({ on, status, tools }: OutcomeRule, ended: Ended): boolean {
  const { tool = '', origin } = ended.request;
  if (on !== ended.kind || (status && !status.includes(ended.status))) return false;
  // A message about delivery's own call could cause another without end.
  if (origin.parent?.service === 'delivery') return false;
  // An ask or a flow has an outcome of its own, which speaks for its steps.
  return tools ? tools.includes(tool) : (!origin.parent || ended.kind === 'resolution') && !tool.startsWith('reach.');
}

/** The tenant's rules that want a message about this outcome. The result is parsed only if one might. */
export function rulesMatching(ended: Ended, revision: Revision): { name: string; rule: OutcomeRule }[] {
  const candidates = rulesOf(revision).filter(({ rule }) => isAbout(rule, ended));
  if (!candidates.length) return candidates;
  const variables = variablesOfOutcome(ended, revision);
  return variables.result.replayed ? [] : candidates.filter(({ holds }) => holds(variables));
}
