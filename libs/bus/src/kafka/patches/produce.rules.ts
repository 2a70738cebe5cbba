import { crc32c } from '@platformatic/wasm-utils';

type Part = string | Buffer | null | undefined;

interface PlainMessage {
  key?: Part;
  value: Part;
  headers?: Record<string, string>;
}

interface PartitionData {
  partition: number;
  messages: PlainMessage[];
}

/** Without compression, transactions, or times of the messages' own. */
export interface PlainProduce {
  acks: number;
  timeout: number;
  topicData: { topic: string; partitions: PartitionData[] }[];
}

/** Where the fields of a record batch's header are, in Kafka's message format 2. */
export const AT = {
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
const MESSAGE_FORMAT = 2;
const MOST_VARINT_BYTES = 5;
const USUAL_RECORD_LENGTH_BYTES = 2;

const zigZag = (value: number): number => ((value << 1) ^ (value >> 31)) >>> 0;
const varintSize = (value: number): number => Math.max(1, Math.ceil((32 - Math.clz32(zigZag(value))) / 7));

class ProduceWriter {
  private buffer = Buffer.allocUnsafe(2048);
  private at = 0;

  write({ acks, timeout, topicData }: PlainProduce, now: number): Buffer {
    // No transaction's id.
    this.int(-1, 2);
    this.int(acks, 2);
    this.int(timeout, 4);
    this.int(topicData.length, 4);
    for (const { topic, partitions } of topicData) {
      this.int(Buffer.byteLength(topic), 2);
      this.bytes(topic);
      this.int(partitions.length, 4);
      for (const { partition, messages } of partitions) {
        this.int(partition, 4);
        this.batch(messages, BigInt(now));
      }
    }
    return this.buffer.subarray(0, this.at);
  }

  private batch(messages: PlainMessage[], now: bigint): void {
    this.reserve(4 + AT.records);
    const start = this.at + 4;
    this.at = start + AT.records;
    messages.forEach((message, index) => this.record(message, index));

    this.buffer.writeInt32BE(this.at - start, start - 4);
    const batch = this.buffer.subarray(start, this.at).fill(0, 0, AT.records);
    batch.writeInt32BE(batch.length - AT.afterLength, AT.length);
    batch[AT.magic] = MESSAGE_FORMAT;
    batch.writeInt32BE(messages.length - 1, AT.lastOffsetDelta);
    batch.writeBigInt64BE(now, AT.firstTime);
    batch.writeBigInt64BE(now, AT.lastTime);
    batch.writeBigInt64BE(-1n, AT.producerId);
    batch.writeInt32BE(messages.length, AT.recordCount);
    batch.writeUInt32BE(crc32c(batch.subarray(AT.afterCrc)), AT.crc);
  }

  private record({ key, value, headers = {} }: PlainMessage, index: number): void {
    const start = this.skip(USUAL_RECORD_LENGTH_BYTES);
    // Its attributes, and its time after the batch's.
    this.int(0, 2);
    this.varint(index);
    this.part(key);
    this.part(value);
    const names = Object.keys(headers);
    this.varint(names.length);
    for (const name of names) {
      this.part(name);
      this.part(headers[name]);
    }
    this.putLength(start, USUAL_RECORD_LENGTH_BYTES);
  }

  private part(part: Part): void {
    if (part === null || part === undefined) return this.varint(-1);
    const room = varintSize(part.length);
    const start = this.skip(room);
    this.bytes(part);
    this.putLength(start, room);
  }

  /** Puts the length of what follows into the room that was left for it, which spares measuring it first. */
  private putLength(start: number, room: number): void {
    const length = this.at - start - room;
    const needed = varintSize(length);
    this.reserve(MOST_VARINT_BYTES);
    if (needed !== room) this.buffer.copyWithin(start + needed, start + room, this.at);
    this.at = start;
    this.varint(length);
    this.at += length;
  }

  private bytes(part: string | Buffer): void {
    const isText = typeof part === 'string';
    this.reserve(isText ? 3 * part.length : part.length);
    this.at += isText ? this.buffer.write(part, this.at) : part.copy(this.buffer, this.at);
  }

  private varint(value: number): void {
    this.reserve(MOST_VARINT_BYTES);
    let rest = zigZag(value);
    for (; rest > 0x7f; rest >>>= 7) this.buffer[this.at++] = (rest & 0x7f) | 0x80;
    this.buffer[this.at++] = rest;
  }

  private int(value: number, size: 2 | 4): void {
    const start = this.skip(size);
    this.buffer.writeIntBE(value, start, size);
  }

  /** Returns where the skipped bytes begin. */
  private skip(size: number): number {
    this.reserve(size);
    return (this.at += size) - size;
  }

  private reserve(size: number): void {
    if (this.at + size <= this.buffer.length) return;
    const larger = Buffer.allocUnsafe(4 * this.at + size);
    this.buffer.copy(larger, 0, 0, this.at);
    this.buffer = larger;
  }
}

/** The body of a Produce request in versions 3 to 7, for a producer that has no id. */
export const encodeProduce = (request: PlainProduce, now: number): Buffer => new ProduceWriter().write(request, now);
