import { parseInput } from '@reach/contracts';
import { readFile } from 'node:fs/promises';
import type { z } from 'zod';

/** One value a line. A mistake is thrown with its file and line. */
export async function readJsonLines<Row>(file: string, schema: z.ZodType<Row>): Promise<Row[]> {
  let text: string;
  try {
    text = new TextDecoder('utf-8', { fatal: true }).decode(await readFile(file));
  } catch (cause) {
    throw new Error(`${file}: ${(cause as Error).message}`, { cause });
  }
  return text.split(/\r\n?|\n/).flatMap((line, index) => {
    try {
      return line.trim() ? [parseInput(schema, JSON.parse(line))] : [];
    } catch (cause) {
      throw new Error(`${file}:${index + 1}: ${(cause as Error).message}`, { cause });
    }
  });
}
