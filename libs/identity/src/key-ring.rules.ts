/** One key of the installation's key text. */
export interface RingEntry {
  pem: string;
  /** Tokens that it signed are refused from then on. */
  retiresAt: number;
}

// RFC 7468 allows text between the blocks, so other tools still read the first key.
const ENTRY = /(?:Retires: *(\S+)\s+)?(-----BEGIN PRIVATE KEY-----[^-]+-----END PRIVATE KEY-----)/g;

export function parseRing(text: string): RingEntry[] {
  return [...text.matchAll(ENTRY)].map(([, retires, pem = '']) => ({
    pem,
    retiresAt: retires === undefined ? Infinity : Date.parse(retires) || 0,
  }));
}

/** Adds a key and retires the others. The first is kept for good, because the other secrets derive from it. */
export function rotateRing(text: string, newPem: string, overlapMs: number, now: number): string {
  const kept = parseRing(text).filter(({ retiresAt }, index) => index === 0 || retiresAt > now);
  const retiring = kept.map(
    ({ pem, retiresAt }) => `Retires: ${new Date(Math.min(retiresAt, now + overlapMs)).toISOString()}\n${pem}\n`,
  );
  return retiring.join('') + newPem;
}
