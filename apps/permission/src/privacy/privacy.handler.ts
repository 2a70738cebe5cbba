import { Controller } from '@nestjs/common';
import { On } from '@reach/bus';
import { eraseUser, exportUser, type JsonObject, parseStored, type Person } from '@reach/contracts';
import { ApprovalStore } from '../approvals/approval.store.ts';
import { Approvals } from '../approvals/approvals.ts';
import { StopStore } from '../stop-loss/stop.store.ts';

/** Quotas know a user only by a digest, and end with their period. */
@Controller()
export class PrivacyHandler {
  constructor(
    private readonly approvals: Approvals,
    private readonly store: ApprovalStore,
    private readonly stops: StopStore,
  ) {}

  @On(exportUser('permission'))
  async export(person: Person): Promise<JsonObject> {
    const stops = (await this.stops.active()).filter(
      ({ tenant, user }) => tenant === person.tenant && user === person.user,
    );
    return {
      approvals: (await this.store.ofUser(person)).map(({ approval }) => parseStored<JsonObject>(approval)),
      stops: stops.map(({ agent, domain, reason, since, until }) => ({ agent, domain, reason, since, until })),
    };
  }

  /** Approvals that are still open are cancelled first, so that their requests end. */
  @On(eraseUser('permission'))
  async erase(person: Person): Promise<Record<string, number>> {
    for (const row of await this.store.ofUser(person)) await this.approvals.finish(row);
    return { approvals: await this.store.deleteOfUser(person), stops: await this.stops.deleteOfUser(person) };
  }
}
