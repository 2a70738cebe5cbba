import { until } from './waiting.ts';

export const SUPERVISOR = { agent: 'console', user: 'boss', roles: ['supervisor'] };

/** For `tenantFiles`: a console through which supervisors approve, audit and administer. */
export const WITH_CONSOLE = {
  roles: { supervisor: { scopes: ['reach.approve', 'reach.audit', 'reach.admin'] } },
  agents: { console: { roles: ['supervisor'], require_user: true } },
};

/** Resolves with a request's progress once it awaits approval. */
export const awaiting = (reach, id: string, as = {}) =>
  until(`${id} to await approval`, async () => {
    const { body } = await reach.http('GET', `/v1/requests/${encodeURIComponent(id)}`, { as });
    return body.status === 'awaiting_approval' && body;
  });

export const hold = async (reach, tool: string, args = {}, options = {}) =>
  awaiting(reach, await reach.submit(tool, args, options), options.as);

export const decide = (reach, { approval_id: id }, decision = 'approve', as = SUPERVISOR, note?: string) =>
  reach.http('POST', `/v1/approvals/${id}`, { as, body: { decision, note } });
