import { Injectable } from '@nestjs/common';
import { digest } from '@reach/contracts';
import { Scratch } from '@reach/counters';
import { InstallationKey } from '@reach/identity';
import { EncryptJWT, jwtDecrypt } from 'jose';
import { randomBytes } from 'node:crypto';

export const newSecret = (): string => randomBytes(32).toString('base64url');

/** Values that only the holder of a secret can get back. Redis sees neither the secret nor the value. */
@Injectable()
export class Vault {
  private readonly secret: Buffer;

  constructor(
    key: InstallationKey,
    private readonly scratch: Scratch,
  ) {
    this.secret = key.secretFor('console');
  }

  /** Tells this installation's cookies from another's on the same host: browsers don't keep ports apart. */
  get mark(): string {
    return digest('cookies', this.secret.toString('hex')).slice(0, 8);
  }

  async put(kind: string, secret: string, value: object, until: number): Promise<void> {
    await this.scratch.set(
      nameOf(kind, secret),
      await this.seal(nameOf(kind, secret), value, until),
      Math.max(1, until - Date.now()),
    );
  }

  async get<Value>(kind: string, secret: string): Promise<Value | undefined> {
    return this.open(nameOf(kind, secret), await this.scratch.get(nameOf(kind, secret)));
  }

  async take<Value>(kind: string, secret: string): Promise<Value | undefined> {
    const name = nameOf(kind, secret);
    const [sealed] = await Promise.all([this.scratch.get(name), this.scratch.delete(name)]);
    return this.open(name, sealed);
  }

  delete(kind: string, secret: string): Promise<void> {
    return this.scratch.delete(nameOf(kind, secret));
  }

  seal(subject: string, value: object, until: number): Promise<string> {
    return new EncryptJWT({ value })
      .setProtectedHeader({ alg: 'dir', enc: 'A256GCM' })
      .setSubject(subject)
      .setExpirationTime(new Date(until))
      .encrypt(this.secret);
  }

  /** Nothing if it is missing, expired, forged, or was sealed for another subject. */
  async open<Value>(subject: string, sealed = ''): Promise<Value | undefined> {
    const opened = await jwtDecrypt<{ value: Value }>(sealed, this.secret, { subject }).catch(() => undefined);
    return opened?.payload.value;
  }
}

const nameOf = (kind: string, secret: string) => `console:${kind}:${digest(secret)}`;
