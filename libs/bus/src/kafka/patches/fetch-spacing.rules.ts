const SPACE_MS = { perPartition: 0.06, most: 100 };
/** More than a tenant has by default, so that neither a quiet system nor one tenant's backlog is slowed. */
const BUSY_PARTITIONS = 16;

/** From the start of a fetch that brought records of `busy` partitions to the start of the next. */
export const fetchSpacingMs = (busy: number, assigned: number): number =>
  busy < BUSY_PARTITIONS ? 0 : Math.min(assigned * SPACE_MS.perPartition, SPACE_MS.most);
