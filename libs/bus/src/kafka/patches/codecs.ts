import { lz4Compress, lz4Decompress, snappyCompress, snappyDecompress } from '@platformatic/wasm-utils';
import { promisify } from 'node:util';
import { gunzip, gzip, zstdCompress, zstdDecompress } from 'node:zlib';

/** Producers' batches are 1 MB before compression, unless someone means harm. */
export const MAX_UNPACKED_BYTES = 16 * 1024 * 1024;

const BOUNDED = { maxOutputLength: MAX_UNPACKED_BYTES };
const XERIAL = { magic: Buffer.from('\x82SNAPPY\0', 'latin1'), headerBytes: 16 };

function checkSizes(sizes: number[]): void {
  if (sizes.reduce((sum, size) => sum + size, 0) > MAX_UNPACKED_BYTES) throw new RangeError('The batch is too large.');
}

/** The Java client frames its blocks in the xerial format; librdkafka sends a single bare one. */
function snappyBlocks(bytes: Buffer): Buffer[] {
  if (!XERIAL.magic.equals(bytes.subarray(0, XERIAL.magic.length))) return [bytes];
  const blocks: Buffer[] = [];
  for (let at = XERIAL.headerBytes; at < bytes.length;) {
    const end = at + 4 + bytes.readUInt32BE(at);
    blocks.push(bytes.subarray(at + 4, end));
    at = end;
  }
  return blocks;
}

/** A block begins with its unpacked size, as a varint. */
const snappySize = (block: Buffer): number =>
  block
    .subarray(0, 1 + block.findIndex((byte) => byte < 0x80))
    .reduceRight((size, byte) => size * 128 + (byte & 0x7f), 0);

/** The most that each block of an LZ4 frame can unpack to. */
function lz4Sizes(frame: Buffer): number[] {
  const flags = frame.readUInt8(4);
  const blockLimit = 4 ** (4 + ((frame.readUInt8(5) >> 4) & 7));
  const sizes: number[] = [];
  let at = 7 + (flags & 0x08 ? 8 : 0) + (flags & 0x01 ? 4 : 0);
  for (let length; (length = frame.readUInt32LE(at) & 0x7fff_ffff); at += length + (flags & 0x10 ? 8 : 4)) {
    sizes.push(Math.min(blockLimit, 255 * length));
  }
  if (at + (flags & 0x04 ? 8 : 4) !== frame.length) throw new RangeError('The batch is not one LZ4 frame.');
  return sizes;
}

type Transform = (bytes: Buffer) => Buffer | Promise<Buffer>;

/** Kafka's codecs, by kafkajs's names. None unpacks more than the limit. */
export const CODECS = {
  GZIP: { pack: promisify(gzip), unpack: (bytes) => promisify(gunzip)(bytes, BOUNDED) },
  ZSTD: { pack: promisify(zstdCompress), unpack: (bytes) => promisify(zstdDecompress)(bytes, BOUNDED) },
  Snappy: {
    pack: snappyCompress,
    unpack: (bytes) => {
      const blocks = snappyBlocks(bytes);
      checkSizes(blocks.map(snappySize));
      return Buffer.concat(blocks.map((block) => snappyDecompress(block)));
    },
  },
  LZ4: {
    pack: lz4Compress,
    unpack: (bytes) => {
      checkSizes(lz4Sizes(bytes));
      return lz4Decompress(bytes);
    },
  },
} satisfies Record<string, { pack: Transform; unpack: Transform }>;
