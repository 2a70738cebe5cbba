import { Batcher } from '@reach/runtime';
import {
  createPrivateKey,
  createPublicKey,
  generateKeyPairSync,
  hkdfSync,
  type KeyObject,
  randomUUID,
} from 'node:crypto';
import { link, mkdir, readFile, realpath, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { parseRing, type RingEntry, rotateRing } from './key-ring.rules.ts';

export const newKeyPem = (): string =>
  generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' }).toString();

/** Where the key's text is kept. */
export interface KeySource {
  read(): Promise<string>;
  write(text: string): Promise<void>;
}

export interface SigningKey extends RingEntry {
  privateKey: KeyObject;
  publicKey: KeyObject;
}

function keysIn(text: string): [SigningKey, ...SigningKey[]] {
  const [first, ...others] = parseRing(text).map((entry) => {
    const privateKey = createPrivateKey(entry.pem);
    return { ...entry, privateKey, publicKey: createPublicKey(privateKey) };
  });
  if (!first || [first, ...others].some(({ privateKey }) => privateKey.asymmetricKeyType !== 'ed25519'))
    throw new Error("The installation's key must be an Ed25519 key in PEM.");
  return [first, ...others];
}

const fileSource = (file: string): KeySource => ({
  read: () => readFile(file, 'utf8'),
  async write(text) {
    const target = await realpath(file);
    const draft = `${target}.${randomUUID()}`;
    await writeFile(draft, text, { mode: 0o600 });
    await rename(draft, target);
  },
});

/** The installation's secret: Ed25519 keys, of which the newest signs tokens. Other secrets derive from the first. */
export class InstallationKey {
  keys: [SigningKey, ...SigningKey[]];
  private readonly root: KeyObject;
  private readonly reloads = new Batcher<void>(async () => {
    const text = (await this.source?.read()) ?? this.text;
    if (text !== this.text) [this.keys, this.text] = [keysIn(text), text];
  });

  constructor(
    private text: string,
    private readonly source?: KeySource,
  ) {
    this.keys = keysIn(text);
    this.root = this.keys[0].privateKey;
  }

  get privateKey(): KeyObject {
    return this.keys.at(-1)?.privateKey ?? this.root;
  }

  secretFor(purpose: string): Buffer {
    return Buffer.from(hkdfSync('sha256', this.root.export({ type: 'pkcs8', format: 'der' }), '', purpose, 32));
  }

  reload(): Promise<void> {
    return this.reloads.add();
  }

  /** A new key signs from now on. Tokens of the earlier ones work until the overlap is over. */
  async rotate(overlapMs: number): Promise<void> {
    await this.source?.write(rotateRing(await this.source.read(), newKeyPem(), overlapMs, Date.now()));
    await this.reload();
  }

  static async from(source: KeySource): Promise<InstallationKey> {
    return new InstallationKey(await source.read(), source);
  }

  static fromFile(file: string): Promise<InstallationKey> {
    return InstallationKey.from(fileSource(file));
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
