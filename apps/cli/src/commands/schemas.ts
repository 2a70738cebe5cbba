import { jsonSchemas, stringifyJson } from '@reach/contracts';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

export async function writeSchemas(folder: string): Promise<void> {
  await mkdir(folder, { recursive: true });
  for (const [name, schema] of Object.entries(jsonSchemas())) {
    const file = join(folder, `${name}.schema.json`);
    await writeFile(file, `${stringifyJson(schema, 2)}\n`);
    console.log(file);
  }
}
