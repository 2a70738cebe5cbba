import { createHmac, timingSafeEqual } from 'node:crypto';
import type { InstallationKey } from './installation-key.ts';

/** The URL at which a backend reports the end of one long task. Its signature is what lets the backend in. */
export class CallbackUrls {
  private readonly secret: Buffer;

  constructor(
    key: InstallationKey,
    /** Where backends reach the gateway. */
    public publicUrl: string | undefined,
  ) {
    this.secret = key.secretFor('callbacks');
  }

  for(requestKey: string): string | undefined {
    return (
      this.publicUrl &&
      `${this.publicUrl}/v1/callbacks/${Buffer.from(requestKey).toString('base64url')}.${this.sign(requestKey).toString('base64url')}`
    );
  }

  /** The request that the last part of such a URL names, if it is genuine. */
  requestKeyIn(ticket: string): string | undefined {
    const [name, signature] = ticket.split('.').map((part) => Buffer.from(part, 'base64url'));
    const requestKey = name?.toString() ?? '';
    const expected = this.sign(requestKey);
    return signature?.length === expected.length && timingSafeEqual(signature, expected) ? requestKey : undefined;
  }

  private sign(requestKey: string): Buffer {
    return createHmac('sha256', this.secret).update(requestKey).digest();
  }
}
