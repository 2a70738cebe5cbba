import type { AddressRule, Secrets } from '@reach/catalog';
import type { TextOrSecret } from '@reach/contracts';
import type { Hiding } from './adapter.ts';

/** What an adapter may use of the installation: its own tenant's secrets, and the addresses that the rule allows. */
export class Surroundings {
  constructor(
    private readonly tenant: string,
    private readonly secrets: Secrets,
    readonly addresses: AddressRule,
  ) {}

  /** A secret is read afresh, so that rotation needs no restart, and is hidden in what the exchange brings back. */
  async reveal(value: TextOrSecret, exchange: Hiding): Promise<string> {
    if (typeof value === 'string') return value;
    const secret = await this.secrets.get(this.tenant, value);
    exchange.hide(secret);
    return secret;
  }

  async revealAll(values: Record<string, TextOrSecret>, exchange: Hiding): Promise<Record<string, string>> {
    const entries = Object.entries(values).map(
      async ([name, value]) => [name, await this.reveal(value, exchange)] as const,
    );
    return Object.fromEntries(await Promise.all(entries));
  }
}
