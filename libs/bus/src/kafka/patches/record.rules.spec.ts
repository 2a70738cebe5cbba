import * as fc from 'fast-check';
import kafkajsRecord from 'kafkajs/src/protocol/recordBatch/record/v0/index.js';
import { encodeRecord } from './record.rules.ts';

it('gives the same bytes as kafkajs', async () => {
  const text = fc.string({ unit: 'binary', size: 'large' });
  const part = fc.oneof(
    text,
    fc.uint8Array({ maxLength: 20_000, size: 'max' }).map((bytes) => Buffer.from(bytes)),
    fc.constantFrom(null, undefined),
  );
  const record = fc.record({
    offsetDelta: fc.nat(1e6),
    timestampDelta: fc.integer({ min: -1e9, max: 1e9 }),
    key: part,
    value: part,
    headers: fc.dictionary(text, text),
  });
  await fc.assert(fc.asyncProperty(record, async (one) => encodeRecord(one).equals(kafkajsRecord(one).buffer)));
});
