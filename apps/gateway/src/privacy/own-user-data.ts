import { Injectable } from '@nestjs/common';
import { Catalog, redact } from '@reach/catalog';
import { type CallRequest, type JsonObject, parseStored, type Person } from '@reach/contracts';
import { UserRequestsStore } from './user-requests.store.ts';

/** The gateway's own answers. It has no inbox, so they are asked for directly. */
@Injectable()
export class OwnUserData {
  constructor(
    private readonly catalog: Catalog,
    private readonly store: UserRequestsStore,
  ) {}

  async export(person: Person): Promise<JsonObject> {
    const revision = await this.catalog.expect(person.tenant);
    const requests = (await this.store.notHandedOver(person)).map((submission) => {
      const { id, caller, session, ...asked } = parseStored<{ request: CallRequest & { text?: string } }>(
        submission,
      ).request;
      const { tool, text } = asked;
      const content: JsonObject = text
        ? { text }
        : { tool, arguments: redact(revision?.findTool(tool), asked.arguments) };
      return { request_id: id, agent: caller.agent, session, ...content };
    });
    return { requests } as JsonObject;
  }

  /** An accepted request must still get its result, so none is taken away. */
  async erase(person: Person): Promise<Record<string, number>> {
    return { in_flight: (await this.store.notHandedOver(person)).length };
  }
}
