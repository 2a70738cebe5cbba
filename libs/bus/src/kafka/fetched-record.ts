/** What kafkajs has read of a batch's header. */
export interface BatchContext {
  firstOffset: string;
  maxTimestamp: string;
  timestampType: number;
  isControlBatch: boolean;
}

const LOG_APPEND_TIME = 1;

/**
 * One record in Kafka's message format 2, with the fields that kafkajs expects of a message.
 * Its headers stay bytes until one is asked for, so a record with very many costs no more than its size.
 */
export class FetchedRecord {
  readonly bytes: Buffer;
  readonly batchContext: BatchContext;
  readonly offset: string;
  readonly key: Buffer | null;
  readonly value: Buffer | null;
  readonly isControlRecord: boolean;
  private readonly headersAt: number;
  /** The first byte holds attributes, which records don't use. */
  private at = 1;

  /** `bytes` are without the leading length. */
  constructor(bytes: Buffer, batchContext: BatchContext) {
    // A view, or a copy in Node's pool, would keep its neighbours in memory for as long as this record takes.
    this.bytes = Buffer.allocUnsafeSlow(bytes.length);
    this.bytes.set(bytes);
    this.batchContext = batchContext;
    // The producer's time, which nothing goes by.
    this.readVarint();
    this.offset = `${Number(batchContext.firstOffset) + this.readVarint()}`;
    this.key = this.readBytes();
    this.value = this.readBytes();
    this.headersAt = this.at;
    this.isControlRecord = batchContext.isControlBatch;
  }

  /** When the broker took it, on a topic that notes that. */
  get appendedAt(): number | undefined {
    const { timestampType, maxTimestamp } = this.batchContext;
    return timestampType === LOG_APPEND_TIME ? Number(maxTimestamp) : undefined;
  }

  /** The last header of that name, as text. The name is ASCII. */
  header(name: string): string | undefined {
    let found: number | undefined;
    this.at = this.headersAt;
    for (let left = this.readVarint(); left > 0; left--) {
      const length = this.skipBytes();
      if (length === name.length && this.bytes.toString('latin1', this.at - length, this.at) === name) found = this.at;
      this.skipBytes();
    }
    if (found === undefined) return undefined;
    this.at = found;
    return this.readBytes()?.toString();
  }

  /** The last header of each name. */
  lastHeaders(): Record<string, string> {
    const headers = new Map<string, string>();
    this.at = this.headersAt;
    for (let left = this.readVarint(); left > 0; left--)
      headers.set(this.readBytes()?.toString() ?? '', this.readBytes()?.toString() ?? '');
    return Object.fromEntries(headers);
  }

  private readVarint(): number {
    let value = 0;
    for (let scale = 1, byte = 0x80; byte >= 0x80; scale *= 0x80) {
      byte = this.bytes.readUInt8(this.at++);
      value += (byte & 0x7f) * scale;
    }
    return value % 2 ? -(value + 1) / 2 : value / 2;
  }

  /** Returns their length, which is negative for null. */
  private skipBytes(): number {
    const length = this.readVarint();
    this.at += Math.max(0, length);
    return length;
  }

  private readBytes(): Buffer | null {
    const length = this.skipBytes();
    return length < 0 ? null : this.bytes.subarray(this.at - length, this.at);
  }
}
