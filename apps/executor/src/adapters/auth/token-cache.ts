import { MINUTE_MS } from '@reach/contracts';
import { Cache } from '@reach/runtime';

export interface IssuedToken {
  value: string;
  lifeMs: number;
}

interface Held {
  token?: { value: string; renewAt: number; expiresAt: number; refused?: boolean };
  renewal?: Promise<string>;
  /** After a renewal that failed, so that an issuer in trouble isn't asked on every call. */
  failure?: { error: Error; until: number };
}

const MAX_HOLDERS = 10_000;
const PAUSE_AFTER_FAILURE_MS = 1000;

/** Tokens by holder. However many calls need a new one, one is asked for, and the old one stays until it has come. */
export class TokenCache {
  private readonly holders = new Cache<string, Held>({ max: MAX_HOLDERS });

  async get(holder: string, issue: () => Promise<IssuedToken>): Promise<string> {
    const held = this.holders.getOrInsertComputed(holder, (): Held => ({}));
    const token = held.token && Date.now() < held.token.expiresAt ? held.token : undefined;
    if (token && !token.refused) {
      if (Date.now() >= token.renewAt) this.renew(held, issue).catch(() => {});
      return token.value;
    }
    // A refusal may have been about one call, so the token is still worth trying when there is no other.
    return this.renew(held, issue).catch((error: unknown) => token?.value ?? Promise.reject(error));
  }

  /** The latest, expired or not. */
  peek(holder: string): string | undefined {
    return this.holders.peek(holder)?.token?.value;
  }

  /** A refusal of a token that has been replaced since changes nothing. */
  noteRefusal(holder: string, value: string): void {
    const token = this.holders.get(holder)?.token;
    if (token?.value === value) token.refused = true;
  }

  private renew(held: Held, issue: () => Promise<IssuedToken>): Promise<string> {
    if (held.failure && Date.now() < held.failure.until) return Promise.reject(held.failure.error);
    const askedAt = Date.now();
    return (held.renewal ??= issue()
      .then(
        ({ value, lifeMs }) => {
          const expiresAt = askedAt + lifeMs;
          held.token = { value, expiresAt, renewAt: expiresAt - Math.min(lifeMs / 5, MINUTE_MS) };
          return value;
        },
        (error: Error) => {
          held.failure = { error, until: Date.now() + PAUSE_AFTER_FAILURE_MS };
          throw error;
        },
      )
      .finally(() => (held.renewal = undefined)));
  }
}
