import { WITH_CONSOLE } from './approvals.ts';
import { httpBackend, readTool, takes, tenantFiles, writeTool } from './workspace.ts';

/** A tenant for clients to work in: `order.get`, `refund.create`, which awaits approval, and the given tools. */
export const deskFiles = (backendUrl: string, { tools = [], ...more } = {}) =>
  tenantFiles({
    backends: { main: httpBackend(backendUrl) },
    ...WITH_CONSOLE,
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

export const shelfTools = (count: number) =>
  Array.from({ length: count }, (_, index) =>
    readTool(`shelf${index}.count`, { description: `Use to count shelf ${index}.` }),
  );
