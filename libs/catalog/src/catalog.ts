import { type Caller, HOUR_MS } from '@reach/contracts';
import { Cache } from '@reach/runtime';
import type { CatalogStore } from './catalog.store.ts';
import { Revision } from './revision.ts';
import type { Stamp } from './stamps.store.ts';

/** Every tenant's current revision, and the earlier ones that calls in flight still name. */
export class Catalog {
  private heads = new Map<string, string>();
  private readonly revisions = new Cache<string, Promise<Revision>>({
    max: 10_000,
    ttl: HOUR_MS,
    ttlAutopurge: true,
    ttlResolution: 1000,
  });
  private readonly currents = new Map<string, { id: string; revision: Promise<Revision> }>();
  /** Rises whenever a tenant comes, goes or changes. */
  version = 0;
  stamp: Stamp = null;

  constructor(private readonly store: CatalogStore) {}

  async refresh(): Promise<void> {
    const heads = await this.store.heads();
    const stamp = heads[0]?.stamp ?? null;
    if (stamp === this.stamp) return;
    this.stamp = stamp;
    this.heads = new Map(heads.map(({ tenant, revision }) => [tenant, revision]));
    for (const [tenant, { id }] of this.currents) if (this.heads.get(tenant) !== id) this.currents.delete(tenant);
    this.version++;
  }

  get tenants(): string[] {
    return [...this.heads.keys()];
  }

  has(tenant: string): boolean {
    return this.heads.has(tenant);
  }

  current(tenant: string): Promise<Revision> | undefined {
    const id = this.heads.get(tenant);
    if (id === undefined) return undefined;
    return this.currents.getOrInsertComputed(tenant, () => ({ id, revision: this.load(tenant, id) })).revision;
  }

  /** For a tenant that another process knows already, which this one may not have heard of yet. */
  async expect(tenant: string): Promise<Revision | undefined> {
    if (!this.has(tenant)) await this.refresh();
    return this.current(tenant);
  }

  allCurrent(): Promise<Revision[]> {
    return Promise.all(this.tenants.flatMap((tenant) => this.current(tenant) ?? []));
  }

  /** The revision that a call was routed under. */
  of({ caller: { tenant }, revision: id }: { caller: Caller; revision: string }): Promise<Revision> {
    return (this.heads.get(tenant) === id && this.current(tenant)) || this.load(tenant, id);
  }

  private load(tenant: string, id: string): Promise<Revision> {
    return this.revisions.getOrInsertComputed(`${tenant}/${id}`, async (key) => {
      try {
        return new Revision(tenant, id, await this.store.load(tenant, id));
      } catch (error) {
        this.revisions.delete(key);
        this.currents.delete(tenant);
        throw error;
      }
    });
  }
}
