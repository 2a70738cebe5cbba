import * as fc from 'fast-check';
import kafkajsProduce from 'kafkajs/src/protocol/requests/produce/v3/request.js';
import { encodeProduce } from './produce.rules.ts';

it('gives the same bytes as kafkajs', async () => {
  const text = fc.string({ unit: 'binary', size: 'large' });
  const part = fc.oneof(
    text,
    fc.string(),
    fc.uint8Array({ maxLength: 20_000, size: 'max' }).map((bytes) => Buffer.from(bytes)),
    fc.constantFrom(null, undefined),
  );
  const message = fc.record({ key: part, value: part, headers: fc.dictionary(text, text, { maxKeys: 3 }) });
  const messages = fc.oneof(fc.array(message, { minLength: 1, maxLength: 4 }), fc.constant(Array(200).fill({})));
  const partitions = fc.array(fc.record({ partition: fc.nat(999), messages }), { maxLength: 3 });
  const topicData = fc.array(fc.record({ topic: fc.string(), partitions }), { maxLength: 3 });
  const request = fc.record({ acks: fc.constantFrom(-1, 1), timeout: fc.nat(), topicData });
  await fc.assert(
    fc.asyncProperty(request, fc.integer({ min: 1e12, max: 4e12 }), async (plain, now) => {
      const timed = structuredClone(plain);
      for (const [t, topic] of plain.topicData.entries())
        for (const [p, partition] of topic.partitions.entries())
          timed.topicData[t].partitions[p].messages = partition.messages.map((one) => ({ ...one, timestamp: now }));
      expect(encodeProduce(plain, now).equals((await kafkajsProduce(timed).encode()).buffer)).toBe(true);
    }),
  );
});
