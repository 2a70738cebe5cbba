export type Cell = string | number | boolean | null | undefined;

const TEXT_OID = 25;
const HEADER_BYTES = 20;

/** Measuring a short text would cost more than the room that it saves. */
const mostBytesOf = (text: string): number => (text.length < 1000 ? 3 * text.length : Buffer.byteLength(text));

/** A text[] parameter in PostgreSQL's binary format, which needs no escaping on either side. */
export function textArray(cells: readonly Cell[]): Buffer {
  const texts = cells.map((cell) => (cell === null || cell === undefined ? null : `${cell}`));
  const size = texts.reduce((bytes, text) => bytes + 4 + mostBytesOf(text ?? ''), HEADER_BYTES);
  const buffer = Buffer.allocUnsafe(size);
  let at = 0;
  // Dimensions, may hold nulls, element type, length, lower bound.
  for (const field of [1, 1, TEXT_OID, texts.length, 1]) at = buffer.writeInt32BE(field, at);
  for (const text of texts) {
    const length = text === null ? -1 : buffer.write(text, at + 4);
    at = buffer.writeInt32BE(length, at) + Math.max(0, length);
  }
  return buffer.subarray(0, at);
}

/** Turns a batch of items into one text[] parameter per column, for a single statement over all of them. */
export class Columns<Item> {
  /** The `FROM` item, named `given`, whose columns are all text. */
  readonly table: string;

  constructor(private readonly readers: Record<string, (item: Item) => Cell>) {
    const names = Object.keys(readers);
    this.table = `unnest(${names.map((_, index) => `$${index + 1}::text[]`).join(', ')}) AS given (${names.join(', ')})`;
  }

  of(items: Item[]): Buffer[] {
    return Object.values(this.readers).map((read) => textArray(items.map(read)));
  }
}

/** SQL for the time that lies this many milliseconds ahead on the database's clock; null stays null. */
export const fromNow = (milliseconds: string): string => `now() + ${milliseconds}::float8 * interval '1 millisecond'`;
