import { until } from './waiting.ts';
import { httpBackend, readTool, takes, tenantFiles, writeTool } from './workspace.ts';

export const APPROVER = { agent: 'console', user: 'dana', roles: ['approver'] };

/** A tenant for clients to work in: `order.get`, `refund.create`, which awaits approval, and the given tools. */
export const deskFiles = (backendUrl: string, { tools = [], ...more } = {}) =>
  tenantFiles({
    backends: { main: httpBackend(backendUrl) },
    roles: { approver: { scopes: ['reach.approve'] } },
    agents: { console: { roles: ['approver'] } },
    tools: [
      readTool('order.get', {
        description: 'Use to see where an order is.',
        ...takes({ id: { type: 'integer' }, note: { type: 'string' } }, ['id']),
      }),
      writeTool('refund.create', {
        description: 'Use to pay a customer their money back.',
        risk_level: 'high',
        ...takes({ cents: { type: 'integer' } }),
      }),
      ...tools,
    ],
    ...more,
  });

/** Approves or denies, as a second person. */
export function decide(reach, approvalId: string, decision = 'approve', tenant = 'acme') {
  return until(`the decision on ${approvalId}`, async () => {
    const as = { ...APPROVER, tenant };
    return (await reach.http('POST', `/v1/approvals/${approvalId}`, { as, body: { decision } })).status === 200;
  });
}

export const shelfTools = (count: number) =>
  Array.from({ length: count }, (_, index) =>
    readTool(`shelf${index}.count`, { description: `Use to count shelf ${index}.` }),
  );
