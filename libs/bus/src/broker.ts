export interface OutgoingRecord {
  topic: string;
  key?: string;
  value: string | Buffer;
  headers: Record<string, string>;
}

export interface IncomingRecord {
  topic: string;
  partition: number;
  offset: string;
  /** When the broker took the record. Never the producer's word. */
  receivedAt: number;
  value: Buffer;
  /** Its bytes, with key and headers. */
  size: number;
  /** Set if the record stands for a whole batch that is past the limits; it says which. */
  unreadable?: string;
  /** The last header of that name, as text. */
  header(name: string): string | undefined;
}

export interface Subscription {
  group: string;
  /** Records that are handled at once, shared out among the topics. More wait, and then their topic is paused. */
  concurrency: number;
  /** How many more of a topic's records may begin now, given how many are in hand. Nothing, for no limit. */
  allowance?: (topic: string, inHand: number) => number | undefined;
  /** The most that one fetch takes from a partition. A larger batch still comes, alone. */
  fetchBytes: number;
  /** Skips what was written before the subscription, and commits nothing. */
  newOnly?: boolean;
  /** The offset is committed after this resolves. If it rejects, the record is left for redelivery. */
  handle(record: IncomingRecord): Promise<void>;
}
