type Part = string | Buffer | null | undefined;

export interface PlainRecord {
  offsetDelta: number;
  timestampDelta: number;
  key?: Part;
  value: Part;
  headers?: Record<string, string>;
}

const lengthOf = (part: Part): number => (part === null || part === undefined ? -1 : Buffer.byteLength(part));
const zigZag = (value: number): number => ((value << 1) ^ (value >> 31)) >>> 0;
const varintSize = (value: number): number => Math.max(1, Math.ceil((32 - Math.clz32(zigZag(value))) / 7));

function writeVarint(buffer: Buffer, at: number, value: number): number {
  let rest = zigZag(value);
  for (; rest > 0x7f; rest >>>= 7) buffer[at++] = (rest & 0x7f) | 0x80;
  buffer[at] = rest;
  return at + 1;
}

/** One record of a batch, in Kafka's message format 2. */
export function encodeRecord({ offsetDelta, timestampDelta, key, value, headers = {} }: PlainRecord): Buffer {
  const names = Object.keys(headers);
  // A number is a varint, and the first, zero, is the record's attributes. Any other part has its length before it.
  const fields: (number | Part)[] = [0, timestampDelta, offsetDelta, key, value, names.length];
  for (const name of names) fields.push(name, headers[name]);
  const numbers = fields.map((field) => (typeof field === 'number' ? field : lengthOf(field)));
  const size = numbers.reduce(
    (sum, number, index) => sum + varintSize(number) + (number > 0 && fields[index] !== number ? number : 0),
    0,
  );

  const buffer = Buffer.allocUnsafe(varintSize(size) + size);
  let at = writeVarint(buffer, 0, size);
  numbers.forEach((number, index) => {
    const field = fields[index];
    at = writeVarint(buffer, at, number);
    if (typeof field === 'string') at += buffer.write(field, at);
    else if (field && typeof field === 'object') at += field.copy(buffer, at);
  });
  return buffer;
}
