import { MCP_UNSEEN_MS } from '@reach/contracts';
import type { LedgerRow } from '../ledger/ledger-row.ts';
import type { WriteKey } from './key.rules.ts';

export interface Claim {
  id: string;
  epoch: string;
  key?: WriteKey;
  lock?: string;
  endsHold?: boolean;
}

export type ClaimDecision =
  | { next: 'send' | 'meet-own-row' | 'refuse-key' | 'wait' | 'claim-again' }
  | { next: 'join' | 'free-key'; holder: LedgerRow };

function stillMatches(key: WriteKey, holder: LedgerRow, waitedMs: number): boolean {
  if (holder.settledAgoMs === null) return true;
  if (key.kind === 'blind' && holder.status !== 'unknown') {
    // A write that ended while this one waited here was running when it came.
    return holder.settledAgoMs < waitedMs + (holder.unseen ? MCP_UNSEEN_MS : 0);
  }
  return holder.settledAgoMs < key.windowMs && !(key.kind === 'derived' && holder.superseded);
}

/** What is injected may be the user's own account. A replay would then drop this write, and show another's outcome. */
const isAnothersWrite = (key: WriteKey, holder: LedgerRow): boolean =>
  key.kind === 'derived' && (holder.user ?? undefined) !== key.user && holder.keyContent !== key.content;

/** What a write does after its claim was not inserted, given the rows that have its id, key or lock. */
export function decideClaim(
  { id, epoch, key, lock, endsHold }: Claim,
  found: LedgerRow[],
  waitedMs: number,
): ClaimDecision {
  const rows = endsHold ? found.filter((row) => row.id !== id || row.state !== 'held') : found;
  const own = rows.find((row) => row.id === id);
  // Our own epoch means that the insert was committed and its acknowledgement lost.
  if (own) return { next: own.epoch === epoch ? 'send' : 'meet-own-row' };

  const isLocked = rows.some((row) => lock !== undefined && row.lock === lock);
  const holder = rows.find((row) => key !== undefined && row.key === key.value);
  if (!key || !holder) return { next: isLocked ? 'wait' : 'claim-again' };
  if (!stillMatches(key, holder, waitedMs)) return { next: 'free-key', holder };
  if (key.kind === 'caller' && holder.keyContent !== key.content) return { next: 'refuse-key' };
  // The write that has the lock may be about to outdate a derived key.
  if (holder.state === 'claimed' || (key.kind === 'derived' && isLocked)) return { next: 'wait' };
  return isAnothersWrite(key, holder) ? { next: 'refuse-key' } : { next: 'join', holder };
}
