import { directoryOf, INBOX, type Revision } from '@reach/catalog';
import { type Approval, APPROVE_SCOPE, type ChannelSettings } from '@reach/contracts';
import { type Route, routesTo } from '../messages/route.rules.ts';

/** Who is asked to decide, on channels that can take the answer. The requester is never asked to approve. */
export function approversOf(
  approval: Approval,
  revision: Revision,
  suits: (channel: ChannelSettings) => boolean,
): Route[] {
  const directory = directoryOf(revision);
  const { user, tool, scope = APPROVE_SCOPE } = approval;
  const routing = { suits, fallback: INBOX, escalates: true };
  if (approval.by === 'requester') return user ? routesTo(directory, user, { ...routing, escalates: false }) : [];

  const ask = (name: string, admits: (person: string) => boolean) =>
    routesTo(directory, name, { ...routing, admits }).filter(({ stops }) => stops.length);
  const chosen = revision.definition.channels.approvals.find(({ tools }) => !tools || tools.includes(tool));
  const routes = chosen ? ask(chosen.to, (person) => person !== user) : [];
  if (routes.length) return routes;

  const holdsScope = (role: string) => revision.settings.roles[role]?.scopes.includes(scope);
  const entitled = [...directory.people].filter(([name, { roles }]) => name !== user && roles.some(holdsScope));
  return entitled.flatMap(([name]) => ask(name, (person) => person === name));
}
