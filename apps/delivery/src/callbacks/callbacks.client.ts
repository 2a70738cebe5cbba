import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { AddressRule, Catalog, Secrets } from '@reach/catalog';
import { HOUR_MS, SECOND_MS } from '@reach/contracts';
import { log } from '@reach/telemetry';
import { errorOf } from '../channels/failure.rules.ts';
import { post } from '../channels/post.client.ts';
import { webhookHeaders } from '../channels/signatures.ts';
import { backoffMs } from '../messages/schedule.rules.ts';
import { type Callback, CallbacksStore } from './callbacks.store.ts';

const TIMEOUT_MS = 8 * SECOND_MS;
/** Together about a day. */
const MAX_ATTEMPTS = 40;

/** Tells senders what became of their messages. */
@Injectable()
export class Callbacks implements OnApplicationBootstrap {
  constructor(
    private readonly addresses: AddressRule,
    private readonly catalog: Catalog,
    private readonly secrets: Secrets,
    private readonly store: CallbacksStore,
  ) {}

  onApplicationBootstrap(): void {
    this.store.whenDue(2 * TIMEOUT_MS, (callback) => this.deliver(callback));
  }

  private async deliver({ id, tenant, url, body, attempts }: Callback): Promise<void> {
    const secret = (await this.catalog.expect(tenant))?.definition.channels.settings.callback_secret;
    try {
      const headers = await webhookHeaders(id, body, secret && (await this.secrets.get(tenant, secret)));
      await post(url, body, { addresses: this.addresses, signal: AbortSignal.timeout(TIMEOUT_MS) }, headers);
    } catch (thrown) {
      const { retryable, retry_after_ms: askedMs = 0, message: reason } = errorOf(thrown);
      if (retryable && attempts < MAX_ATTEMPTS) {
        return this.store.postpone(id, Math.max(askedMs, backoffMs(attempts, HOUR_MS, Math.random())));
      }
      log.warn({ tenant, callback: id, reason }, 'a callback was given up');
    }
    await this.store.remove(id);
  }
}
