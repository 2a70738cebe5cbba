import * as fc from 'fast-check';
import { CODECS, MAX_UNPACKED_BYTES } from './codecs.ts';

describe.each(Object.entries(CODECS))('%s', (_, { pack, unpack }) => {
  it('unpacks what it packed', async () => {
    await fc.assert(
      fc.asyncProperty(
        fc.uint8Array({ minLength: 1 }),
        fc.integer({ min: 1, max: 20_000 }),
        async (pattern, repeats) => {
          const bytes = Buffer.alloc(pattern.length * repeats, pattern);
          return bytes.equals(await unpack(await pack(bytes)));
        },
      ),
      { numRuns: 30 },
    );
  });

  it('refuses to unpack past the limit', async () => {
    const packed = await pack(Buffer.alloc(MAX_UNPACKED_BYTES + 1));
    await expect(Promise.try(unpack, packed)).rejects.toThrow(/large/);
  });
});
