import kafkajs from 'kafkajs';
import { createRequire } from 'node:module';
import { CODECS } from './codecs.ts';

/** kafkajs knows only gzip, and stops for good at a batch in any other codec. */
function addCodecs(): void {
  for (const [name, { pack, unpack }] of Object.entries(CODECS)) {
    kafkajs.CompressionCodecs[kafkajs.CompressionTypes[name as keyof typeof CODECS]] = () => ({
      compress: async (encoder: { buffer: Buffer }) => pack(encoder.buffer),
      decompress: async (bytes: Buffer) => unpack(bytes),
    });
  }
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
