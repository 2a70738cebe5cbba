import * as fc from 'fast-check';
import { redactAnswer } from './redact.rules.ts';

const redact = (body, secrets, status = 200) => redactAnswer({ status, headers: {}, body }, secrets).body;

it('leaves nothing of a secret, in values and keys and in the usual encodings', async () => {
  const secrets = fc.string({ minLength: 4, unit: 'grapheme-ascii' }).map((text) => `K3Y-${text}`);
  await fc.assert(
    fc.property(secrets, (secret) => {
      const spellings = [
        secret,
        encodeURIComponent(secret),
        JSON.stringify(secret).slice(1, -1),
        btoa(secret).replace(/=+$/, ''),
      ];
      const body = { [secret]: spellings.map((text) => `<${text}>`) };
      expect(redact(body, [secret])).toEqual({ '[secret]': spellings.map(() => '<[secret]>') });
    }),
  );
});

it('changes nothing else', async () => {
  await fc.assert(
    fc.property(
      fc.jsonValue(),
      (body) => void expect(JSON.stringify(redact(body, ['not-in-any-value']))).toBe(JSON.stringify(body)),
    ),
  );
});

it('finds a short secret inside text only in a failure', () => {
  const body = ['shop', 'workshop', 12_345_678];
  expect(redact(body, ['shop', '12345678'])).toEqual(['[secret]', 'workshop', '[secret]']);
  expect(redact(body, ['shop'], 500)).toEqual(['[secret]', 'work[secret]', 12_345_678]);
});
