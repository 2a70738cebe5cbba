// The write that the benchmarks make.
import { tenantFiles, writeTool } from '../support/workspace.ts';

export const REFUND_SCHEMA = {
  type: 'object',
  additionalProperties: false,
  required: ['orderId', 'amount', 'currency'],
  properties: {
    orderId: { type: 'string', pattern: '^ORD-[0-9]+$' },
    amount: { type: 'number', exclusiveMinimum: 0 },
    currency: { enum: ['USD', 'EUR', 'CNY'] },
    reason: { type: 'string', maxLength: 200 },
  },
};

export const refund = (n: number) => ({
  orderId: `ORD-${n}`,
  amount: 19.99,
  currency: 'USD',
  reason: 'arrived damaged',
});

/**
 * Limits are counted but out of reach, and the rest is as by default: breaker, probes, stop-loss and audit.
 * `medium` is the highest risk that runs without a person's approval.
 */
export const refundingTenant = (url: string, { tenant = 'acme', tools = [] } = {}) =>
  tenantFiles({
    tenant,
    backends: { main: { type: 'http', url } },
    tools: [writeTool('refunds', { input_schema: REFUND_SCHEMA, risk_level: 'medium' }), ...tools],
    agents: { helpdesk: { roles: ['user'], limits: { calls_per_minute: 1e9, writes_before_approval: 1e9 } } },
    quotas: { rate: { qps: 1e6 }, calls_per_day: 1e9 },
  });
