import * as fc from 'fast-check';
import kafkajs from 'kafkajs';
import { partitionOf } from './partition.rules.ts';

it("gives a key the partition that kafkajs's Java-compatible partitioner does", async () => {
  const theirs = kafkajs.Partitioners.DefaultPartitioner();
  await fc.assert(
    fc.property(fc.string({ unit: 'binary' }), fc.integer({ min: 1, max: 1000 }), (key, partitions) => {
      const partitionMetadata = Array.from({ length: partitions }, () => ({ leader: 1 }));
      expect(partitionOf(key, partitions)).toBe(theirs({ topic: 't', partitionMetadata, message: { key } }));
    }),
  );
});
