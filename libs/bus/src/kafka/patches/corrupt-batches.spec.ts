import * as fc from 'fast-check';
import { CODECS, MAX_UNPACKED_BYTES } from './codecs.ts';

const TEXT = Buffer.from('{"specversion":"1.0","id":"7c1d","type":"reach.call"}\n'.repeat(50));

it.each(Object.entries(CODECS))('%s refuses damaged bytes or stays in bounds, and still works', async (_, codec) => {
  const packed = Buffer.from(await codec.pack(TEXT));
  const damage = fc.array(fc.tuple(fc.nat(packed.length - 1), fc.nat(255)), { minLength: 1, maxLength: 4 });
  await fc.assert(
    fc.asyncProperty(damage, fc.option(fc.nat(packed.length)), async (changes, cutAt) => {
      const bytes = Buffer.from(packed);
      for (const [at, byte] of changes) bytes[at] = byte;
      const unpacked = await Promise.try(codec.unpack, bytes.subarray(0, cutAt ?? undefined)).catch(() => '');
      return unpacked.length <= MAX_UNPACKED_BYTES && TEXT.equals(await codec.unpack(packed));
    }),
  );
});
