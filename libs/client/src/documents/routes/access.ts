import {
  ADMIN_SCOPE,
  Approval,
  ApprovalPage,
  ApprovalsQuery,
  AUDIT_SCOPE,
  AuditPage,
  AuditQuery,
  DecisionBody,
  Me,
  ResetQuery,
  RevocationBody,
  ShownApproval,
  ShownRevocation,
  SignIn,
  Stops,
  Trail,
  TrailQuery,
  UsageQuery,
  UsageReport,
} from '@reach/contracts';
import { z } from 'zod';
import { needing, type Routes } from '../route.ts';

export const access: Routes = {
  'GET /v1/me': { summary: 'See who the token stands for, and what it may do', answer: Me },
  'GET /v1/usage': { summary: 'See how much of each quota is used', query: UsageQuery, answer: UsageReport },
  'GET /v1/sign-in/{tenant}': {
    summary: "List the issuers at which a tenant's people sign in",
    scope: false,
    answer: SignIn,
  },
  'GET /v1/approvals': { summary: 'List approvals', query: ApprovalsQuery, answer: ApprovalPage },
  'GET /v1/approvals/{id}': { summary: 'See an approval', answer: ShownApproval },
  'POST /v1/approvals/{id}': {
    summary: 'Approve or deny; 409 once it is closed',
    body: DecisionBody,
    answer: Approval,
  },
  ...needing(AUDIT_SCOPE, {
    'GET /v1/audit': { summary: 'Search the audit record', query: AuditQuery, answer: AuditPage },
    'GET /v1/audit/requests/{id}': {
      summary: 'See all that is recorded of a request',
      query: TrailQuery,
      answer: Trail,
    },
  }),
  ...needing(ADMIN_SCOPE, {
    'GET /v1/revocations': { summary: 'List revocations', answer: z.object({ revocations: z.array(ShownRevocation) }) },
    'POST /v1/revocations': { summary: 'Revoke tokens', body: RevocationBody, answer: ShownRevocation },
    'GET /v1/stops': { summary: 'List whose writes the stop-loss has put under approval', answer: Stops },
    'DELETE /v1/stops/{agent}': { summary: "Lift an agent's stops", query: ResetQuery, answer: Stops },
  }),
};
