import { isObject } from '@reach/contracts';
import { readFileSync } from 'node:fs';
import type { z } from 'zod';
import type { Finding, Path, Place } from './finding.ts';
import { explainIssues } from './schema-issues.ts';
import { YamlError, YamlText } from './yaml-text.ts';

const utf8 = new TextDecoder('utf-8', { fatal: true });

/** A line costs a second parse of its file, so it is worked out only if it is shown. */
type Locate = (path: Path) => { file: string; line(): number };

/** JSON Merge Patch: mappings merge, `null` removes, and anything else replaces. */
function patched(base: unknown, patch: unknown): unknown {
  if (!isObject(patch)) return patch;
  const entries = new Map<string, unknown>(Object.entries(isObject(base) ? base : {}));
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) entries.delete(key);
    else entries.set(key, patched(entries.get(key), value));
  }
  return Object.fromEntries(entries);
}

/** How many steps of the path the value has. */
function depthOf(value: unknown, [step, ...rest]: Path): number {
  if (step === undefined || typeof value !== 'object' || value === null || !Object.hasOwn(value, step)) return 0;
  return 1 + depthOf((value as Record<PropertyKey, unknown>)[step], rest);
}

/** A value from a workspace file that knows where each of its parts stands. */
export class Source implements Place {
  constructor(
    readonly value: unknown,
    private readonly locate: Locate,
    private readonly findings: Finding[],
  ) {}

  static empty(file: string, findings: Finding[]): Source {
    return new Source({}, () => ({ file, line: () => 1 }), findings);
  }

  /** The items of a list, or else this value alone. */
  get items(): Source[] {
    return Array.isArray(this.value) ? this.value.map((_, index) => this.part(index)) : [this];
  }

  part(key: string | number): Source {
    const value = (this.value as Record<string | number, unknown>)[key];
    return new Source(value, (path) => this.locate([key, ...path]), this.findings);
  }

  /** With another source's values laid over it. A mistake is reported where the value in force was written. */
  overlaid(patch: Source | undefined): Source {
    if (!patch?.value) return this;
    const locate: Locate = (path) => {
      const depth = depthOf(patch.value, path);
      return (depth && depth >= depthOf(this.value, path) ? patch : this).locate(path);
    };
    return new Source(patched(this.value, patch.value), locate, this.findings);
  }

  error(path: Path, message: string): void {
    this.report('error', path, message);
  }

  warn(path: Path, message: string): void {
    this.report('warning', path, message);
  }

  describe(): string {
    const spot = this.locate([]);
    return `${spot.file}:${spot.line()}`;
  }

  /** The value as the schema's type, or nothing after reporting each way in which it doesn't fit. */
  parse<T>(schema: z.ZodType<T>): T | undefined {
    const parsed = schema.safeParse(this.value, { reportInput: true });
    if (parsed.success) return parsed.data;
    for (const { path, message } of explainIssues(parsed.error.issues)) this.error(path, message);
    return undefined;
  }

  private report(severity: Finding['severity'], path: Path, message: string): void {
    const spot = this.locate(path);
    this.findings.push({
      severity,
      message,
      file: spot.file,
      get line() {
        return spot.line();
      },
    });
  }
}

/** Throws an error that says why the file can't be read. Thousands of small files are read fastest one by one. */
export function readText(file: string): string {
  try {
    return utf8.decode(readFileSync(file));
  } catch (cause) {
    const { code } = cause as NodeJS.ErrnoException;
    if (code === 'ERR_ENCODING_INVALID_ENCODED_DATA')
      throw new Error('the file is not UTF-8; save it as UTF-8', { cause });
    throw code === 'ENOENT' ? new Error('the file is missing', { cause }) : cause;
  }
}

/** Each document in a YAML or JSON file, leaving out empty ones; nothing if the file can't be read. */
export function readSources(file: string, findings: Finding[]): Source[] | undefined {
  try {
    const text = new YamlText(readText(file));
    return text.values
      .map((value, index) => new Source(value, (path) => ({ file, line: () => text.lineOf(index, path) }), findings))
      .filter(({ value }) => value !== null);
  } catch (error) {
    const line = error instanceof YamlError ? error.line : 1;
    return void findings.push({ severity: 'error', file, line, message: (error as Error).message });
  }
}
