import type { Rate } from '@reach/contracts';

/** A token bucket. With `maxWaitMs`, a call that would fit within that time books its turn. */
export interface Bucket {
  key: string;
  intervalMs: number;
  burst: number;
  maxWaitMs: number;
}

/** At most `max` calls in a window that opens with the first of them. */
export interface Window {
  key: string;
  max: number;
  windowMs: number;
}

export type Limit = Bucket | Window;

export interface Taking {
  /** The position of the first limit that had no room. Nothing was counted then. */
  exceeded?: number;
  /** Until there is room, or until the booked turn. */
  waitMs: number;
  /** The call had been counted before. */
  repeated?: boolean;
}

/** Names a call for a while, so that its copies are not counted in any window again. Buckets still pace them. */
export interface Once {
  key: string;
  forMs: number;
}

export interface Reading {
  count: number;
  /** Until the window closes; zero if none is open. */
  leftMs: number;
}

export const bucket = (key: string, { qps, burst }: Rate, maxWaitMs = 0): Bucket => ({
  key,
  intervalMs: 1000 / qps,
  burst: burst ?? Math.ceil(qps),
  maxWaitMs,
});

/** Counts that may be lost. */
export abstract class Counters {
  /** Counts one call against all of the limits, or against none. */
  abstract take(limits: Limit[], once?: Once): Promise<Taking>;

  abstract read(windows: Window[]): Promise<Reading[]>;
}
