import { Secrets } from '@reach/catalog';
import { isObject, SecretRef } from '@reach/contracts';
import { join } from 'node:path';
import type { Path } from '../finding.ts';
import type { Subject } from './subject.ts';

function referencesIn(value: unknown, path: Path = []): { reference: SecretRef; path: Path }[] {
  const parsed = isObject(value) && 'secret' in value && SecretRef.safeParse(value).data;
  if (parsed) return [{ reference: parsed, path }];
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, child]) => referencesIn(child, [...path, key]));
}

/** Warns of each secret that is named and has no file in the folder. */
export async function checkSecrets(subject: Subject, folder: string): Promise<void> {
  const { tenant, definition } = subject.revision;
  const secrets = new Secrets(folder);
  for (const part of ['settings', 'backends', 'channels'] as const) {
    for (const { reference, path } of referencesIn(definition[part])) {
      const { secret: name } = reference;
      await secrets.get(tenant, reference).catch(() => {
        subject[part]?.warn(path, `the secret "${name}" is not set: put it in ${join(folder, tenant, name)}`);
      });
    }
  }
}
