import { domainOf, type Revision } from '@reach/catalog';
import type { Decision } from './decision.ts';

/** The tool that the search put first, and those that turned out to be wanted. Nothing if the decision doesn't tell. */
function evidenceIn({ route, move, record, conversation }: Decision): [string | undefined, string[]] | undefined {
  if (route) return [route.routed, route.tools];
  // An answer to a question, or "the same for order 7", is not routed by its words.
  if (move.kind !== 'call' || conversation?.pending) return undefined;
  const found = record.candidates.map(({ tool }) => tool);
  const called = move.calls.map(({ tool }) => tool);
  return called.some((tool) => found.includes(tool)) ? [found[0], called] : undefined;
}

/** Whether the search's first tool was in the right domain. A tool without a domain is one of its own. */
export function firstTryOf(decision: Decision, revision: Revision): 'hit' | 'miss' | undefined {
  const [first, wanted = []] = evidenceIn(decision) ?? [];
  if (first === undefined) return undefined;
  const domainNamed = (name: string) => {
    const tool = revision.findTool(name);
    return (tool && domainOf(tool)) ?? name;
  };
  return wanted.map(domainNamed).includes(domainNamed(first)) ? 'hit' : 'miss';
}
