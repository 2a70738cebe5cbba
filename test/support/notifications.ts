import { until } from './waiting.ts';
import { httpBackend, tenantFiles, writeTool } from './workspace.ts';

/** A tenant whose agents may notify, and whose `console` serves supervisors. Nobody has quiet hours unless given. */
export const notifyingTenant = (
  backendUrl: string,
  { settings, ...channels },
  { tenant = 'acme', tools = [] } = {},
) => ({
  ...tenantFiles({
    tenant,
    backends: { main: httpBackend(backendUrl) },
    tools: [writeTool('noop'), ...tools],
    roles: { user: { scopes: ['use', 'reach.notify'] }, supervisor: { scopes: ['reach.approve'] } },
    agents: { console: { roles: ['supervisor'], require_user: true } },
  }),
  [`${tenant}/channels.yaml`]: { ...channels, settings: { quiet_hours: false, ...settings } },
});

/** The notification API of an installation, as a sender uses it. `identity` goes into every token. */
export function notifier(reach, identity = {}) {
  const self = {
    attempt: async (args, more = {}) =>
      (await reach.post({ tool: 'reach.notify', arguments: args, id: crypto.randomUUID(), ...more }, identity)).body,

    /** Resolves with the id. */
    async send(receiver: string, title: string, more = {}) {
      const result = await self.attempt({ receiver, title, body: 'Body', priority: 'p1', ...more });
      if (result.status !== 'succeeded') throw new Error(`Not taken: ${JSON.stringify(result)}`);
      return result.output.id;
    },

    find: async (id: string) =>
      (await reach.http('GET', `/v1/notifications/${id}`, { as: { ...identity, operator: true } })).body,

    reaches: (id: string, status: string) =>
      until(`${id} to be ${status}`, async () => {
        const notification = await self.find(id);
        if (notification.status !== status) throw new Error(JSON.stringify(notification));
        return notification;
      }),

    causedBy: (requestId: string, count = 1) =>
      until(`${count} notifications about ${requestId}`, async () => {
        const path = `/v1/notifications?agent=helpdesk&request_id=${requestId}`;
        const { notifications } = (await reach.http('GET', path, { as: { ...identity, operator: true } })).body;
        return notifications.length >= count && notifications;
      }),

    receipt: (id: string, user: string, status = 'read') =>
      reach.http('POST', `/v1/notifications/${id}/receipts`, { as: { ...identity, user }, body: { status } }),

    inbox: async (user: string, query = '') =>
      (await reach.http('GET', `/v1/inbox${query}`, { as: { ...identity, user } })).body,
  };
  return self;
}
