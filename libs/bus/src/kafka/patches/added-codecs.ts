import kafkajs from 'kafkajs';
import { CODECS } from './codecs.ts';

// kafkajs knows only gzip, and stops for good at a batch in any other codec.
for (const [name, { pack, unpack }] of Object.entries(CODECS)) {
  kafkajs.CompressionCodecs[kafkajs.CompressionTypes[name as keyof typeof CODECS]] = () => ({
    compress: async (encoder: { buffer: Buffer }) => pack(encoder.buffer),
    decompress: async (bytes: Buffer) => unpack(bytes),
  });
}
