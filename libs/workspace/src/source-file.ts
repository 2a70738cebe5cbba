import { readFile } from 'node:fs/promises';
import { type Document, isAlias, isMap, isNode, isScalar, isSeq, LineCounter, parseAllDocuments } from 'yaml';
import type { z } from 'zod';
import type { Finding, Path, Place } from './finding.ts';
import { explainIssues } from './schema-issues.ts';

const utf8 = new TextDecoder('utf-8', { fatal: true });
const MAX_ALIASES = 100_000;

/** A value from a workspace file that knows where each of its parts stands. */
export class Source implements Place {
  constructor(
    readonly value: unknown,
    private readonly file: string,
    private readonly lineOf: (path: Path) => number,
    private readonly findings: Finding[],
  ) {}

  /** The items of a list, or else this value alone. */
  get items(): Source[] {
    if (!Array.isArray(this.value)) return [this];
    return this.value.map(
      (item, index) => new Source(item, this.file, (path) => this.lineOf([index, ...path]), this.findings),
    );
  }

  error(path: Path, message: string): void {
    this.findings.push({ severity: 'error', file: this.file, line: this.lineOf(path), message });
  }

  warn(path: Path, message: string): void {
    this.findings.push({ severity: 'warning', file: this.file, line: this.lineOf(path), message });
  }

  describe(): string {
    return `${this.file}:${this.lineOf([])}`;
  }

  /** The value as the schema's type, or nothing after reporting each way in which it doesn't fit. */
  parse<T>(schema: z.ZodType<T>): T | undefined {
    const parsed = schema.safeParse(this.value, { reportInput: true });
    if (parsed.success) return parsed.data;
    for (const { path, message } of explainIssues(parsed.error.issues)) this.error(path, message);
    return undefined;
  }
}

/** The offset of the deepest part of the path that the document has. */
function offsetOf(document: Document, path: Path): number {
  let node: unknown = document.contents;
  let offset = document.contents?.range?.[0] ?? 0;
  for (const step of path) {
    if (isAlias(node)) node = node.resolve(document);
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && String(key.value) === step) : undefined;
    const marker = isSeq(node) ? node.items[Number(step)] : pair?.key;
    if (!isNode(marker)) break;
    offset = marker.range?.[0] ?? offset;
    node = pair ? pair.value : marker;
  }
  return offset;
}

const keepDigits = (_key: unknown, value: unknown) =>
  typeof value === 'bigint' && Number.isSafeInteger(Number(value)) ? Number(value) : value;

/** Each document in a YAML or JSON file, leaving out empty ones; nothing if the file can't be read. */
export async function readSources(file: string, findings: Finding[]): Promise<Source[] | undefined> {
  const fail = (line: number, message: string) => void findings.push({ severity: 'error', file, line, message });
  let text: string;
  try {
    text = utf8.decode(await readFile(file));
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code === 'ERR_ENCODING_INVALID_ENCODED_DATA') return fail(1, 'the file is not UTF-8; save it as UTF-8');
    return fail(1, code === 'ENOENT' ? 'the file is missing' : message);
  }

  const lineCounter = new LineCounter();
  const lineAt = (offset: number) => lineCounter.linePos(offset).line;
  const documents = parseAllDocuments(text, { lineCounter, prettyErrors: false, merge: true, intAsBigInt: true });
  // Later syntax errors are mostly echoes of the first.
  const [fault] = documents.flatMap(({ errors, warnings }) => [...errors, ...warnings]);
  if (fault) return fail(lineAt(fault.pos[0]), `not valid YAML: ${fault.message}`);
  try {
    return documents
      .map((document) => {
        const value: unknown = document.toJS({ reviver: keepDigits, maxAliasCount: MAX_ALIASES });
        return new Source(value, file, (path) => lineAt(offsetOf(document, path)), findings);
      })
      .filter(({ value }) => value !== null);
  } catch (error) {
    return fail(1, `not valid YAML: ${(error as Error).message}`);
  }
}
