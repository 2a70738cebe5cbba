import { createHmac, timingSafeEqual } from 'node:crypto';

/** Proves that an internal event was written by this installation, for this topic. */
export class Seal {
  constructor(private readonly secret: Buffer) {}

  of(topic: string, bytes: Buffer): string {
    return createHmac('sha256', this.secret).update(`${topic}\0`).update(bytes).digest('base64url');
  }

  matches(topic: string, bytes: Buffer, claimed = ''): boolean {
    const [expected, given] = [Buffer.from(this.of(topic, bytes)), Buffer.from(claimed)];
    return expected.length === given.length && timingSafeEqual(expected, given);
  }
}
