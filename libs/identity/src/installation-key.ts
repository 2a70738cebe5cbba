import {
  createPrivateKey,
  createPublicKey,
  generateKeyPairSync,
  hkdfSync,
  type KeyObject,
  randomUUID,
} from 'node:crypto';
import { link, mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';

export const newKeyPem = (): string =>
  generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' }).toString();

/** The installation's one secret, an Ed25519 key. It signs tokens, and other secrets derive from it. */
export class InstallationKey {
  readonly privateKey: KeyObject;
  readonly publicKey: KeyObject;

  constructor(pem: string) {
    this.privateKey = createPrivateKey(pem);
    if (this.privateKey.asymmetricKeyType !== 'ed25519')
      throw new Error("The installation's key must be an Ed25519 key.");
    this.publicKey = createPublicKey(this.privateKey);
  }

  secretFor(purpose: string): Buffer {
    return Buffer.from(hkdfSync('sha256', this.privateKey.export({ type: 'pkcs8', format: 'der' }), '', purpose, 32));
  }

  static async fromFile(file: string): Promise<InstallationKey> {
    return new InstallationKey(await readFile(file, 'utf8'));
  }

  /** The key in a data folder, made on first use. */
  static async inFolder(folder: string): Promise<InstallationKey> {
    const file = join(folder, 'key.pem');
    await mkdir(dirname(file), { recursive: true, mode: 0o700 });
    // Linking is atomic and never overwrites, so two first starts agree on one whole key.
    const draft = `${file}.${randomUUID()}`;
    await writeFile(draft, newKeyPem(), { mode: 0o600 });
    try {
      await link(draft, file);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    } finally {
      await rm(draft);
    }
    return InstallationKey.fromFile(file);
  }
}
