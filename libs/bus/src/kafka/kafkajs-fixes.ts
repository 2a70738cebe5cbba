import { lz4Compress, lz4Decompress, snappyCompress, snappyDecompress } from '@platformatic/wasm-utils';
import kafkajs from 'kafkajs';
import { createRequire } from 'node:module';
import { promisify } from 'node:util';
import { zstdCompress, zstdDecompress } from 'node:zlib';

type Transform = (bytes: Buffer) => Buffer | Promise<Buffer>;

const codec = (compress: Transform, decompress: Transform) => () => ({
  compress: async (encoder: { buffer: Buffer }) => compress(encoder.buffer),
  decompress: async (bytes: Buffer) => decompress(bytes),
});

const XERIAL = { magic: Buffer.from('\x82SNAPPY\0', 'latin1'), headerBytes: 16 };

/** The Java client frames its blocks in the xerial format; librdkafka sends a single bare one. */
function unsnappy(bytes: Buffer): Buffer {
  if (!XERIAL.magic.equals(bytes.subarray(0, XERIAL.magic.length))) return snappyDecompress(bytes);
  const blocks: Buffer[] = [];
  for (let at = XERIAL.headerBytes; at < bytes.length;) {
    const end = at + 4 + bytes.readUInt32BE(at);
    blocks.push(snappyDecompress(bytes.subarray(at + 4, end)));
    at = end;
  }
  return Buffer.concat(blocks);
}

/** kafkajs knows only gzip, and stops for good at a batch in any other codec. */
function addCodecs(): void {
  const { CompressionCodecs, CompressionTypes } = kafkajs;
  CompressionCodecs[CompressionTypes.Snappy] = codec(snappyCompress, unsnappy);
  CompressionCodecs[CompressionTypes.LZ4] = codec(lz4Compress, lz4Decompress);
  CompressionCodecs[CompressionTypes.ZSTD] = codec(promisify(zstdCompress), promisify(zstdDecompress));
}

interface RequestQueue {
  pending: unknown[];
  throttledUntil: number;
  scheduleCheckPendingRequests: (this: RequestQueue) => void;
}

/** Each used connection re-arms a negative timeout forever, some 900 times a second. */
function stopTimerSpin(): void {
  const require = createRequire(import.meta.url);
  const { prototype } = require('kafkajs/src/network/requestQueue') as { prototype: RequestQueue };
  const schedule = prototype.scheduleCheckPendingRequests;
  prototype.scheduleCheckPendingRequests = function () {
    if (this.pending.length || this.throttledUntil > Date.now()) schedule.call(this);
  };
}

addCodecs();
stopTimerSpin();
