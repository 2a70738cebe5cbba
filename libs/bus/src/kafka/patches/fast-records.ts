import { crc32c } from '@platformatic/wasm-utils';
import { replaceProtocolModule } from './kafkajs-modules.ts';
import { encodeRecord, type PlainRecord } from './record.rules.ts';

interface Encoder {
  buf: Buffer;
  offset: number;
}

const FIRST_BYTES = 64;

// kafkajs allocates and zeroes a kilobyte for each part of a request, however small. These come from Node's pool.
const PooledEncoder = replaceProtocolModule<new (size?: number) => Encoder>(
  'encoder',
  (Original) =>
    class extends Original {
      constructor() {
        super(0);
        this.buf = Buffer.allocUnsafe(FIRST_BYTES);
      }

      ensureAvailable(length: number): void {
        if (this.offset + length <= this.buf.length) return;
        const larger = Buffer.allocUnsafe(2 * this.offset + length + FIRST_BYTES);
        this.buf.copy(larger, 0, 0, this.offset);
        this.buf = larger;
      }
    },
);

replaceProtocolModule('recordBatch/record/v0', () => (record: PlainRecord) => {
  const buf = encodeRecord(record);
  return { __proto__: PooledEncoder.prototype as object, buf, offset: buf.length };
});

// kafkajs sums a batch in JavaScript.
replaceProtocolModule('recordBatch/crc32C', () => crc32c);
