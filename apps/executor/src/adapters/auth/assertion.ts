import type { Caller } from '@reach/contracts';
import { SignJWT } from 'jose';
import { createPrivateKey, randomUUID } from 'node:crypto';
import { Misconfigured } from '../adapter.ts';

const ALGORITHMS: Record<string, string> = {
  rsa: 'RS256',
  ed25519: 'EdDSA',
  prime256v1: 'ES256',
  secp384r1: 'ES384',
  secp521r1: 'ES512',
};

export interface Statement {
  pem: string;
  keyId?: string;
  issuer: string;
  audience: string;
}

/** Says for whom an agent acts. The caller's own token goes no further than the router, so this is what is exchanged. */
export async function signAssertion({ pem, keyId, issuer, audience }: Statement, caller: Caller): Promise<string> {
  try {
    const key = createPrivateKey(pem);
    const alg = ALGORITHMS[key.asymmetricKeyDetails?.namedCurve ?? key.asymmetricKeyType ?? ''] ?? 'unsupported';
    return await new SignJWT({ iss: issuer, aud: audience, sub: caller.user, act: { sub: caller.agent } })
      .setProtectedHeader({ alg, typ: 'JWT', kid: keyId })
      .setJti(randomUUID())
      .setIssuedAt()
      .setExpirationTime('2m')
      .sign(key);
  } catch (cause) {
    throw new Misconfigured("The backend's signing key is not an RSA, EC or Ed25519 private key in PEM.", { cause });
  }
}
