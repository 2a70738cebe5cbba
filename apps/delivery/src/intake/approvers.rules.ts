import { directoryOf, INBOX, objectionToApprover, type Revision } from '@reach/catalog';
import type { Approval, ChannelSettings } from '@reach/contracts';
import { type Route, routesTo } from '../messages/route.rules.ts';

/** Who is asked to decide, on channels that can take the answer. The requester is never asked to approve. */
export function approversOf(
  approval: Approval,
  revision: Revision,
  suits: (channel: ChannelSettings) => boolean,
): Route[] {
  const directory = directoryOf(revision);
  const { user, tool } = approval;
  const routing = { suits, fallback: INBOX, escalates: true };
  if (approval.by === 'requester') return user ? routesTo(directory, user, { ...routing, escalates: false }) : [];

  const ask = (name: string, admits: (person: string) => boolean) =>
    routesTo(directory, name, { ...routing, admits }).filter(({ stops }) => stops.length);
  const chosen = revision.definition.channels.approvals.find(({ tools }) => !tools || tools.includes(tool));
  const routes = chosen ? ask(chosen.to, (person) => person !== user) : [];
  if (routes.length) return routes;

  const entitled = [...directory.people]
    .filter(
      ([name, { roles }]) => !objectionToApprover(revision, approval, { tenant: revision.tenant, user: name, roles }),
    )
    .map(([name]) => name);
  // Each goes on to those whom they escalate to, and nobody is asked twice.
  const asked = new Set([user, ...entitled]);
  return entitled.flatMap((name) => {
    const own = ask(name, (person) => person === name || !asked.has(person));
    for (const { person } of own.flatMap(({ stops }) => stops)) asked.add(person);
    return own;
  });
}
