import { type AddressRule, guardedFetch, type Revision, type Secrets } from '@reach/catalog';
import { MIB } from '@reach/contracts';
import { Model } from './model.client.ts';

/** The models that tenants have set. */
export class Models {
  private readonly fetch: typeof fetch;

  constructor(
    private readonly secrets: Secrets,
    addresses: AddressRule,
  ) {
    this.fetch = guardedFetch(addresses, { maxBytes: MIB });
  }

  /** Nothing if the tenant has set none for that role. One role never stands in for the other. */
  of({ tenant, settings }: Revision, role: 'main' | 'light'): Model | undefined {
    const model = settings.models[role];
    return (
      model &&
      new Model(model, tenant, async () => model.api_key && this.secrets.get(tenant, model.api_key), this.fetch)
    );
  }
}
