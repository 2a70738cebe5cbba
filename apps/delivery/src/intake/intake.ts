import { Injectable } from '@nestjs/common';
import type { Directory } from '@reach/catalog';
import { digest } from '@reach/contracts';
import { Lifecycle } from '@reach/runtime';
import type { Message } from '../messages/message.ts';
import { MessagesStore } from '../messages/messages.store.ts';
import type { Route } from '../messages/route.rules.ts';
import { Courier } from '../sending/courier.ts';
import { type Draft, messageOf } from './draft.rules.ts';

export interface Taken {
  message: Message;
  /** The message's own id, or that of the earlier one which it duplicates. */
  id: string;
}

@Injectable()
export class Intake {
  constructor(
    private readonly courier: Courier,
    private readonly lifecycle: Lifecycle,
    private readonly store: MessagesStore,
  ) {}

  /** Stores a message for each route. Drafts that agree in `sameness` and priority are duplicates. */
  keep(draft: Draft, routes: Route[], directory: Directory, sameness?: unknown[]): Promise<Taken[]> {
    const { dedup_ms: windowMs } = directory.settings;
    const now = Date.now();
    return Promise.all(
      routes.map(async (route) => {
        const message = messageOf(draft, route, directory, now);
        const key = sameness && windowMs > 0 && digest(draft.tenant, route.receiver, draft.priority, sameness);
        const dedup = key ? { key, windowMs } : undefined;
        return { message, id: await this.lifecycle.persist(() => this.store.insert({ message, dedup })) };
      }),
    );
  }

  dispatch(taken: Taken[]): void {
    for (const { message, id } of taken) if (id === message.id) this.courier.hurry(message);
  }
}
