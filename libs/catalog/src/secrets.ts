import type { SecretRef } from '@reach/contracts';
import { Cache } from '@reach/runtime';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';

const FRESH_FOR_MS = 1000;

export class MissingSecret extends Error {
  constructor(name: string) {
    super(`The secret "${name}" is not set.`);
  }
}

/** Tenants' secrets, each a file at `<folder>/<tenant>/<name>`. A rotated one is in use within a second. */
export class Secrets {
  private readonly recent = new Cache<string, Promise<string>>({ max: 10_000, ttl: FRESH_FOR_MS });

  constructor(private readonly folder?: string) {}

  /** Throws MissingSecret. */
  get(tenant: string, { secret: name }: SecretRef): Promise<string> {
    return this.recent.getOrInsertComputed(join(tenant, name), async (path) => {
      const text = this.folder && (await readFile(join(this.folder, path), 'utf8').catch(() => undefined))?.trim();
      if (!text) throw new MissingSecret(name);
      return text;
    });
  }
}
