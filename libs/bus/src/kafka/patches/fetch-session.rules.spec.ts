import * as fc from 'fast-check';
import { changesBetween, remembering } from './fetch-session.rules.ts';

const partitions = fc.uniqueArray(fc.record({ partition: fc.nat(3), fetchOffset: fc.constantFrom('0', '7') }), {
  minLength: 1,
  selector: ({ partition }) => partition,
});
const fetches = fc.uniqueArray(fc.record({ topic: fc.constantFrom('a', 'b', 'c'), partitions }), {
  selector: ({ topic }) => topic,
});
const offsetsIn = (topics) =>
  topics.flatMap(({ topic, partitions: some }) => some.map((one) => [`${topic}/${one.partition}`, one.fetchOffset]));

it('leaves the broker with what a full fetch would have said, and repeats nothing', async () => {
  await fc.assert(
    fc.property(fetches, fetches, (before, wanted) => {
      const { topics, forgottenTopics } = changesBetween(remembering(before), remembering(wanted), wanted);
      const broker = new Map(offsetsIn(before));
      for (const [place, offset] of offsetsIn(topics)) {
        expect(broker.get(place)).not.toBe(offset);
        broker.set(place, offset);
      }
      for (const { topic, partitions: gone } of forgottenTopics)
        gone.forEach((one) => broker.delete(`${topic}/${one}`));
      expect(broker).toEqual(new Map(offsetsIn(wanted)));
    }),
  );
});
