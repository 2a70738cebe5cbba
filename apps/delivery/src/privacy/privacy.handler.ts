import { Controller } from '@nestjs/common';
import { On } from '@reach/bus';
import { eraseUser, exportUser, type JsonObject, type Person } from '@reach/contracts';
import { notificationOf } from '../messages/view.rules.ts';
import { PrivacyStore } from './privacy.store.ts';

@Controller()
export class PrivacyHandler {
  constructor(private readonly store: PrivacyStore) {}

  @On(exportUser('delivery'))
  async export(person: Person): Promise<JsonObject> {
    return { notifications: (await this.store.messagesOf(person)).map(notificationOf) } as JsonObject;
  }

  @On(eraseUser('delivery'))
  async erase(person: Person): Promise<Record<string, number>> {
    return { notifications: await this.store.erase(person) };
  }
}
