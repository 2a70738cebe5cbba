import { InstallationKey, newKeyPem } from './installation-key.ts';
import { parseRing, rotateRing } from './key-ring.rules.ts';

it('keeps the secrets through rotations, never puts a retirement off, and drops retired keys', () => {
  const first = newKeyPem();
  const text = [
    [100, 1000],
    [500, 1050],
    [10, 1200],
    [50, 2000],
  ].reduce((ring, [overlapMs, now]) => rotateRing(ring, newKeyPem(), overlapMs, now), first);
  expect(parseRing(text).map(({ retiresAt }) => retiresAt)).toEqual([1100, 2050, Infinity]);
  expect(new InstallationKey(text).secretFor('seal')).toEqual(new InstallationKey(first).secretFor('seal'));
});

it('reads a key file saved on Windows, and names what is wrong with one that holds no key', () => {
  const text = rotateRing(newKeyPem(), newKeyPem(), 1, 1);
  expect(new InstallationKey(`\ufeff${text.replaceAll('\n', '\r\n')}`).keys.map(({ retiresAt }) => retiresAt)).toEqual([
    2,
    Infinity,
  ]);
  expect(() => new InstallationKey('hunter2')).toThrow('Ed25519');
});
