import { MIB } from '@reach/contracts';
import type { KafkaMessage } from 'kafkajs';
import { MAX_UNPACKED_BYTES } from './codecs.ts';
import { replaceProtocolModule } from './kafkajs-modules.ts';

/** kafkajs spreads a batch into one call's arguments, which overflows the stack not far above this. */
const MAX_RECORDS = 50_000;
const MAX_BYTES_PER_PARTITION_FETCH = 8 * MIB;
const RECORD_OVERHEAD_BYTES = 256;

/** Where the fields of a record batch's header are. */
const AT = { length: 8, afterLength: 12, lastOffsetDelta: 23, recordCount: 57 };

/** One message that stands for all of a batch that was not unpacked. */
export type FetchedMessage = KafkaMessage & { unreadable?: string; batchContext?: { timestampType?: number } };

interface Cursor {
  buffer: Buffer;
  offset: number;
}

type DecodeBatch = (cursor: Cursor) => Promise<{ records: FetchedMessage[] }>;

// kafkajs keeps what it has decoded so far, and fetches the rest again.
// It goes by the name. Its own class throws when built as its types declare, without a message.
const stopHere = () => Object.assign(new Error('The fetch ends here.'), { name: 'KafkaJSPartialMessageError' });

function standInFor(batch: Buffer): FetchedMessage {
  const first = batch.readBigInt64BE(0);
  const last = first + BigInt(batch.readInt32BE(AT.lastOffsetDelta));
  const limits = `at most ${MAX_RECORDS} records that unpack to ${MAX_UNPACKED_BYTES} bytes`;
  const unreadable = `The batch at offsets ${first} to ${last} was not read. A batch is ${limits}.`;
  return {
    offset: `${last}`,
    key: null,
    value: null,
    timestamp: '0',
    attributes: 0,
    headers: {},
    batchContext: {},
    unreadable,
  };
}

const sizeOf = ({ key, value, headers }: KafkaMessage): number =>
  RECORD_OVERHEAD_BYTES +
  [key, value, ...Object.entries(headers ?? {}).flat(2)].reduce((bytes, part) => bytes + (part?.length ?? 0), 0);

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
