import * as fc from 'fast-check';
import Decoder from 'kafkajs/src/protocol/decoder.js';
import kafkajsRecord from 'kafkajs/src/protocol/recordBatch/record/v0/index.js';
import { FetchedRecord } from './fetched-record.ts';

const context = { firstOffset: '4000000000', maxTimestamp: '1800000000000', timestampType: 1, isControlBatch: false };
const read = (record, batch = context) =>
  new FetchedRecord(new Decoder(kafkajsRecord(record).buffer).readVarIntBytes(), batch);

it('reads what kafkajs writes', async () => {
  const bytes = fc.option(fc.uint8Array({ maxLength: 500, size: 'max' }).map((array) => Buffer.from(array)));
  const text = fc.string({ unit: 'binary' });
  const record = fc.record({
    offsetDelta: fc.nat(1e6),
    timestampDelta: fc.integer({ min: -1e12, max: 1e12 }),
    key: bytes,
    value: bytes,
    headers: fc.dictionary(fc.string(), fc.array(text, { minLength: 1, maxLength: 3 })),
  });
  await fc.assert(
    fc.property(record, (written) => {
      const fetched = read(written);
      const lastHeaders = Object.entries(written.headers).map(([name, values]) => [name, values.at(-1)]);
      expect(fetched).toMatchObject({ key: written.key, value: written.value });
      expect(fetched.offset).toBe(`${4e9 + written.offsetDelta}`);
      expect(lastHeaders.map(([name]) => [name, fetched.header(name)])).toEqual(lastHeaders);
      expect(Object.entries(fetched.lastHeaders())).toEqual(lastHeaders);
      expect(fetched.header('a name that is longer than any other')).toBeUndefined();
    }),
  );
});

it("takes a record's time from the broker alone", () => {
  expect(read({ value: 'x' }).appendedAt).toBe(1.8e12);
  expect(read({ value: 'x' }, { ...context, timestampType: 0 }).appendedAt).toBeUndefined();
});

it('finds a header among a hundred thousand', () => {
  const headers = Object.fromEntries(Array.from({ length: 100_000 }, (_, n) => [`h${n}`, `${n}`]));
  expect(read({ value: 'x', headers }).header('h99999')).toBe('99999');
});

it('keeps no bytes in memory but its own', () => {
  const { bytes, value } = read({ value: 'x' });
  expect(value.buffer.byteLength).toBe(bytes.length);
});
