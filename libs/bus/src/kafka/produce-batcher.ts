import { KIB } from '@reach/contracts';
import { Batcher } from '@reach/runtime/batcher';

/** Below the broker's default limit on a batch, for topics that an operator made. */
const MAX_BATCH_BYTES = 900 * KIB;
const RECORD_OVERHEAD_BYTES = 1024;
const REFUSED_FOR_GOOD = new Set(['MESSAGE_TOO_LARGE', 'RECORD_LIST_TOO_LARGE', 'INVALID_RECORD']);

/** Whether the broker objects to a record itself, so that sending it again can't help. */
export const isRefusedForGood = (error: unknown): boolean =>
  REFUSED_FOR_GOOD.has((error as { type?: string }).type ?? '');

/** kafkajs makes a request of each send, so records are gathered behind the one in flight. */
export const produceBatcher = <Record extends { value: string | Buffer }>(send: (records: Record[]) => Promise<void>) =>
  new Batcher<Record>(send, {
    maxBytes: MAX_BATCH_BYTES,
    bytesOf: ({ value }) => Buffer.byteLength(value) + RECORD_OVERHEAD_BYTES,
    blamesAnItem: isRefusedForGood,
  });
