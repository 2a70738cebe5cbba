export interface TopicFetch {
  topic: string;
  partitions: { partition: number; fetchOffset: string }[];
}

/** What the broker remembers of a consumer's fetches: the offset for each partition of each topic. */
export type Remembered = Map<string, Map<number, string>>;

export const remembering = (topics: TopicFetch[]): Remembered =>
  new Map(
    topics.map(({ topic, partitions }) => [topic, new Map(partitions.map((one) => [one.partition, one.fetchOffset]))]),
  );

/** What a fetch must say, so that the broker remembers `next` in place of `known`. */
export function changesBetween(known: Remembered, next: Remembered, wanted: TopicFetch[]) {
  const topics = wanted.map(({ topic, partitions }) => ({
    topic,
    partitions: partitions.filter(({ partition, fetchOffset }) => known.get(topic)?.get(partition) !== fetchOffset),
  }));
  const forgotten = [...known].map(([topic, offsets]) => ({
    topic,
    partitions: [...offsets.keys()].filter((partition) => !next.get(topic)?.has(partition)),
  }));
  const hasSome = ({ partitions }: { partitions: unknown[] }) => partitions.length > 0;
  return { topics: topics.filter(hasSome), forgottenTopics: forgotten.filter(hasSome) };
}
