const SPACE_MS = { perPartition: 0.06, most: 100 };
/** More partitions than a tenant has by default, so that one tenant's backlog slows nobody. */
const BUSY = { partitions: 16, perMs: 1 };

export interface Fetched {
  /** The partitions that had records. */
  busy: number;
  /** Since the fetch before, which is how long those records took to gather. */
  gatheredMs: number;
  assigned: number;
}

/** From the start of this fetch to the start of the next. */
export function fetchSpacingMs({ busy, gatheredMs, assigned }: Fetched): number {
  if (busy < BUSY.partitions || busy < gatheredMs * BUSY.perMs) return 0;
  return Math.min(assigned * SPACE_MS.perPartition, SPACE_MS.most);
}
