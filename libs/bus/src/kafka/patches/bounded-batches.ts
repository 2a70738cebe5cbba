import { MIB } from '@reach/contracts';
import { MAX_UNPACKED_BYTES } from './codecs.ts';
import { type BatchContext, FetchedRecord } from '../fetched-record.ts';
import { replaceProtocolModule } from './kafkajs-modules.ts';
import { AT } from './produce.rules.ts';

/** kafkajs spreads a batch into one call's arguments, which overflows the stack not far above this. */
const MAX_RECORDS = 50_000;
const MAX_BYTES_PER_PARTITION_FETCH = 8 * MIB;
const RECORD_OVERHEAD_BYTES = 256;

/** One message that stands for all of a batch that was not unpacked. */
interface StandIn {
  offset: string;
  batchContext: object;
  unreadable: string;
}

/** What kafkajs hands over in place of its own messages. */
export type FetchedMessage = FetchedRecord | StandIn;

interface Cursor {
  buffer: Buffer;
  offset: number;
}

type DecodeBatch = (cursor: Cursor) => Promise<{ records: FetchedMessage[] }>;

// kafkajs keeps what it has decoded so far, and fetches the rest again.
// It goes by the name. Its own class throws when built as its types declare, without a message.
const stopHere = () => Object.assign(new Error('The fetch ends here.'), { name: 'KafkaJSPartialMessageError' });

function standInFor(batch: Buffer): StandIn {
  const first = batch.readBigInt64BE(0);
  const last = first + BigInt(batch.readInt32BE(AT.lastOffsetDelta));
  const limits = `at most ${MAX_RECORDS} records that unpack to ${MAX_UNPACKED_BYTES} bytes`;
  const unreadable = `The batch at offsets ${first} to ${last} was not read. A batch is ${limits}.`;
  return { offset: `${last}`, batchContext: {}, unreadable };
}

const sizeOf = (message: FetchedMessage): number =>
  RECORD_OVERHEAD_BYTES + ('bytes' in message ? message.bytes.length : 0);

// kafkajs copies a record's headers once for each header, so a record with very many would stall the process.
replaceProtocolModule(
  'recordBatch/record/v0/decoder',
  () => (cursor: Cursor, context: BatchContext) => new FetchedRecord(cursor.buffer, context),
);

const unpackedBytes = new WeakMap<Cursor, number>();

// Without this, a few small batches that unpack to gigabytes would stop the consumer at every restart.
replaceProtocolModule<DecodeBatch>('recordBatch/v0/decoder', (decode) => async (cursor) => {
  const start = cursor.offset;
  const end = start + AT.afterLength + cursor.buffer.readInt32BE(start + AT.length);
  const spent = unpackedBytes.get(cursor) ?? 0;
  if (end > cursor.buffer.length || spent > MAX_BYTES_PER_PARTITION_FETCH) throw stopHere();

  const batch = cursor.buffer.subarray(start, end);
  const decoded =
    batch.readInt32BE(AT.recordCount) > MAX_RECORDS ? undefined : await decode(cursor).catch(() => undefined);
  cursor.offset = end;
  unpackedBytes.set(cursor, decoded?.records.reduce((bytes, record) => bytes + sizeOf(record), spent) ?? Infinity);
  return decoded ?? { records: [standInFor(batch)] };
});
