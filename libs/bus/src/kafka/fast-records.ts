import { crc32c } from '@platformatic/wasm-utils';
import { createRequire } from 'node:module';
import { replaceProtocolModule } from './kafkajs-modules.ts';
import { encodeRecord, type PlainRecord } from './record.rules.ts';

const Encoder = createRequire(import.meta.url)('kafkajs/src/protocol/encoder') as { prototype: object };

// kafkajs allocates and zeroes a buffer for each record and each header, and sums the batch in JavaScript.
replaceProtocolModule('recordBatch/record/v0', () => (record: PlainRecord) => {
  const buf = encodeRecord(record);
  return { __proto__: Encoder.prototype, buf, offset: buf.length };
});
replaceProtocolModule('recordBatch/crc32C', () => crc32c);
