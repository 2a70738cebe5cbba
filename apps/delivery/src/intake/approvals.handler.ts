import { Controller } from '@nestjs/common';
import { On } from '@reach/bus';
import { Catalog, directoryOf } from '@reach/catalog';
import { ApprovalClosed, type ApprovalNews, ApprovalOpened } from '@reach/contracts';
import { log, type Trace } from '@reach/telemetry';
import { canAnswer } from '../channels/channels.ts';
import { SOURCES } from '../messages/message.ts';
import { closed } from '../messages/receipt.rules.ts';
import { Courier } from '../sending/courier.ts';
import { Links } from '../sending/links.ts';
import { ApprovalsStore } from './approvals.store.ts';
import { approversOf } from './approvers.rules.ts';
import type { Draft } from './draft.rules.ts';
import { Intake } from './intake.ts';
import { wordApproval, wordClosing } from './wording.rules.ts';

/** Each handler writes and then looks for the other's write, so a message is closed whichever comes first. */
@Controller()
export class ApprovalsHandler {
  constructor(
    private readonly approvals: ApprovalsStore,
    private readonly catalog: Catalog,
    private readonly courier: Courier,
    private readonly intake: Intake,
    private readonly links: Links,
  ) {}

  @On(ApprovalOpened)
  async open({ tenant, approval }: ApprovalNews, { traceparent }: Trace): Promise<void> {
    const { approval_id: id, tool, agent, user } = approval;
    const revision = await this.catalog.expect(tenant);
    if (!revision || (await this.approvals.isClosed(tenant, id))) return;
    const routes = approversOf(approval, revision, (channel) => canAnswer(channel, this.links.available));
    if (!routes.length)
      return log.warn({ tenant, tool, approval_id: id }, 'channels.yaml names nobody who may approve');

    const directory = directoryOf(revision);
    const draft: Draft = {
      ...wordApproval(approval),
      cause: id,
      source: SOURCES.approval,
      priority: 'p0',
      request: { agent, user, id: approval.request_id },
      approval: { id, tool, arguments: approval.arguments, expiresAt: Date.parse(approval.expires_at) },
      escalation: { afterMs: directory.settings.escalate_approval_ms },
      tenant,
      traceparent,
    };
    const taken = await this.intake.keep(draft, routes, directory);
    if (await this.approvals.isClosed(tenant, id)) await this.closeMessages(tenant, id, 'This is no longer open.');
    else this.intake.dispatch(taken);
  }

  @On(ApprovalClosed)
  async close({ tenant, approval }: ApprovalNews): Promise<void> {
    await this.approvals.markClosed(tenant, approval.approval_id);
    await this.closeMessages(tenant, approval.approval_id, wordClosing(approval), approval.decided_by);
  }

  private async closeMessages(tenant: string, id: string, note: string, by?: string): Promise<void> {
    const ids = await this.approvals.messagesAbout(tenant, id);
    await Promise.all(ids.map((one) => this.courier.change(one, (message) => closed(message, note, Date.now(), by))));
  }
}
