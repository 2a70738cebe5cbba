import { type OutcomeVariables, renderTemplate, type TemplateFault } from '@reach/catalog';
import type { Approval, OutcomeRule, Result } from '@reach/contracts';
import { exactJson, oneLine } from '../channels/text.rules.ts';

const lines = (...parts: (string | false | undefined)[]) => parts.filter(Boolean).join('\n');
const caller = ({ agent, user }: { agent: string; user?: string }) => (user ? `${agent}, for ${user}` : agent);

const UNKNOWN_ADVICE = 'The write may or may not have happened. Check the backend before anybody repeats it.';

/** A template that fails must not cost the alert, so the plain wording stands in and says what was missing. */
export function wordOutcome(rule: OutcomeRule, variables: OutcomeVariables): { title: string; body: string } {
  const result = variables.result as Result;
  const faults: string[] = [];
  const render = (field: 'title' | 'body') => {
    try {
      return rule[field] && renderTemplate(rule[field], variables).trim();
    } catch (error) {
      const { missing, message } = error as TemplateFault;
      faults.push(`(The rule's ${field} could not be filled in: ${missing ? `${missing} has no value` : message}.)`);
      return undefined;
    }
  };
  const title =
    render('title') ||
    `${result.tool ?? 'A request'} ${rule.on === 'result' ? 'ended' : 'was resolved'} as ${result.status}`;
  const body =
    render('body') ||
    lines(
      `Request ${result.request_id} by ${caller(result)}.`,
      result.error?.message,
      result.status === 'unknown' && UNKNOWN_ADVICE,
    );
  return { title, body: lines(body, ...faults) };
}

export const wordApproval = (approval: Approval): { title: string; body: string } => ({
  title: `${approval.by === 'requester' ? 'Confirm' : 'Approve'} ${approval.tool}?`,
  body: lines(
    `Asked by ${oneLine(caller(approval))}. ${oneLine(approval.reason)}`,
    `Expires at ${approval.expires_at}.`,
    exactJson(approval.arguments),
  ),
});

export const wordClosing = ({ state, decided_by: by }: Approval): string =>
  state === 'approved' || state === 'denied'
    ? `This was ${state}${by ? ` by ${by}` : ''}.`
    : `This ${state === 'expired' ? 'has expired' : 'was cancelled'}.`;
