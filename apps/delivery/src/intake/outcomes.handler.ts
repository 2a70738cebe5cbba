import { Controller } from '@nestjs/common';
import { On } from '@reach/bus';
import { Catalog, directoryOf, INBOX, rulesMatching, variablesOfOutcome } from '@reach/catalog';
import { type Ended, endedFor, REQUESTING_USER, requestKey } from '@reach/contracts';
import { Lifecycle } from '@reach/runtime';
import type { Trace } from '@reach/telemetry';
import { parseCallId } from '../channels/tool.ts';
import { routesTo } from '../messages/route.rules.ts';
import { withToolOutcome } from '../receipts/tool-outcome.rules.ts';
import { Courier } from '../sending/courier.ts';
import { requestBehind } from './draft.rules.ts';
import { Intake } from './intake.ts';
import { wordOutcome } from './wording.rules.ts';

@Controller()
export class OutcomesHandler {
  constructor(
    private readonly catalog: Catalog,
    private readonly courier: Courier,
    private readonly intake: Intake,
    private readonly lifecycle: Lifecycle,
  ) {}

  @On(endedFor('delivery'))
  hear(ended: Ended, trace: Trace): Promise<void> {
    const isOwnCall = ended.request.origin.parent?.service === 'delivery';
    return this.lifecycle.persist(() => (isOwnCall ? this.recordCall(ended) : this.applyRules(ended, trace)));
  }

  private async recordCall(ended: Ended): Promise<void> {
    const attempt = parseCallId(ended.request.id);
    await this.courier.change(attempt.messageId, (message) =>
      withToolOutcome(message, { ...attempt, chance: Math.random() }, ended, Date.now()),
    );
  }

  private async applyRules(ended: Ended, { traceparent }: Trace): Promise<void> {
    const { request, kind } = ended;
    const revision = await this.catalog.of(request);
    const directory = directoryOf(revision);
    const outcome = variablesOfOutcome(ended, revision);
    for (const { name, rule } of rulesMatching(ended, revision)) {
      const { priority, channel } = rule;
      const receiver = rule.to === REQUESTING_USER ? request.caller.user : rule.to;
      if (receiver === undefined) continue;
      const routes = routesTo(directory, receiver, { channel, escalates: priority === 'p0', fallback: INBOX });
      const draft = {
        ...wordOutcome(rule, outcome),
        cause: `${kind} ${requestKey(request)}`,
        source: name,
        tenant: revision.tenant,
        request: requestBehind(request),
        priority,
        channel,
        outcome,
        traceparent,
      };
      // Two outcomes are never duplicates, even if a template words them alike.
      this.intake.dispatch(await this.intake.keep(draft, routes, directory));
    }
  }
}
