import { type Caller, MINUTE_MS, TOPIC_RETENTION_DAYS } from '@reach/contracts';
import type { Database } from '@reach/database';
import type { Lifecycle } from '@reach/runtime';
import { type Revocation, revocationId, RevocationStore } from './revocation.store.ts';

const POLL_MS = 1000;
/** Rows come from several clocks, and are committed a moment after their time. */
const LOOK_BACK_MS = MINUTE_MS;

/** Tokens that no longer count. Every process keeps the list, so asking costs no round trip. */
export class Revocations {
  private readonly store: RevocationStore;
  private readonly revoked = new Map<string, number>();
  private readAt = LOOK_BACK_MS;

  constructor(database: Database) {
    this.store = new RevocationStore(database);
  }

  async follow(lifecycle: Lifecycle): Promise<void> {
    await this.refresh();
    lifecycle.every('following the revocations', POLL_MS, () => this.refresh());
  }

  /** Whether a token issued to this caller at that time is revoked. A tenant can't shut the operator out by name. */
  covers({ tenant, agent, user, operator }: Caller, issuedAt: number, tokenDigest?: string): boolean {
    if (!this.revoked.size) return false;
    const at = (kind: Revocation['kind'], subject: string | undefined) =>
      subject === undefined ? -Infinity : (this.revoked.get(revocationId(tenant, kind, subject)) ?? -Infinity);
    return at('token', tokenDigest) > 0 || (!operator && issuedAt <= Math.max(at('agent', agent), at('user', user)));
  }

  async add(revocation: Revocation): Promise<void> {
    await this.store.add(revocation);
    this.remember(revocation);
  }

  list(tenant: string): Promise<Revocation[]> {
    return this.store.newest(tenant);
  }

  deleteOld(): Promise<boolean> {
    return this.store.deleteOld(TOPIC_RETENTION_DAYS);
  }

  async refresh(): Promise<void> {
    const now = Date.now();
    for (const revocation of await this.store.since(this.readAt - LOOK_BACK_MS)) this.remember(revocation);
    this.readAt = now;
  }

  private remember({ tenant, kind, subject, at }: Revocation): void {
    const id = revocationId(tenant, kind, subject);
    this.revoked.set(id, Math.max(at.getTime(), this.revoked.get(id) ?? 0));
  }
}
