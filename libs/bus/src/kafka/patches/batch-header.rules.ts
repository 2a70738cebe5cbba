/** Where the fields of a record batch's header are, in Kafka's message format 2. */
export const BATCH_HEADER = {
  length: 8,
  afterLength: 12,
  magic: 16,
  crc: 17,
  afterCrc: 21,
  lastOffsetDelta: 23,
  firstTime: 27,
  lastTime: 35,
  producerId: 43,
  recordCount: 57,
  records: 61,
};
