import { type Json, MIB } from '@reach/contracts';
import { CORE_SCHEMA, dump, DUMP_SCHEMA, intCoreTag, loadAll, mergeTag, YAMLException } from 'js-yaml';
import { LineCounter, parseAllDocuments } from 'yaml';
import type { Path } from './finding.ts';
import { type Outline, outlineOfTree, outlinesOfText } from './yaml-outline.ts';

const MAX_ALIASES = 100_000;
/** The values that aliases may add. */
const MAX_EXPANSION = 2_000_000;
const MAX_NESTING = 200;
/** A tree takes some hundred times the memory of its text. */
const MAX_TREE_LENGTH = 4 * MIB;
const LONG_INTEGER = /^[-+]?\d{16,}$/;

const keepDigits = (_key: unknown, value: unknown) =>
  typeof value === 'bigint' && Number.isSafeInteger(Number(value)) ? Number(value) : value;

const READING = CORE_SCHEMA.withTags(mergeTag, {
  ...intCoreTag,
  resolve: (text, ...rest) =>
    LONG_INTEGER.test(text) ? keepDigits('', BigInt(text)) : intCoreTag.resolve(text, ...rest),
});

const writtenInteger = DUMP_SCHEMA.lookupScalarTag(intCoreTag.tagName) ?? intCoreTag;
const WRITING = DUMP_SCHEMA.withTags({
  ...writtenInteger,
  identify: (value) => typeof value === 'bigint' || writtenInteger.identify(value),
  represent: String,
});

export const toYaml = (value: unknown): string =>
  dump(value, { schema: WRITING, noRefs: true, skipInvalid: true, lineWidth: 120 });

export class YamlError extends Error {
  constructor(
    readonly line: number,
    message: string,
  ) {
    super(`not valid YAML: ${message}`);
  }
}

/** Slips that are invisible in an editor, or that the parser's message doesn't name. */
const SLIPS: [RegExp, string][] = [
  [/^ *\t/, 'the line is indented with a tab; use spaces'],
  [/(^ *|[:-])[\u00a0\u3000]/, 'the line has a no-break or wide space where an ordinary one is needed'],
  [/^```/, 'the line is a Markdown code fence; remove it'],
  [/^(<{7}|={7}|>{7})/, 'the line is the mark of a merge conflict'],
];

function explain(text: string, line: number, message: string): YamlError {
  const [faulty = ''] = text.split('\n', line).slice(-1);
  return new YamlError(line, SLIPS.find(([pattern]) => pattern.test(faulty))?.[1] ?? message);
}

/** YAML would take such a comment for a part of the next key. */
function refuseJsonComments(text: string): void {
  if (!/^\s*(\/[/*]|\[?\s*\{\s*["/])/.test(text)) return;
  const comment = text.matchAll(/"(?:[^"\\\n]|\\.)*"|(?<![^\s,{[])\/[/*]/g).find(([match]) => match.startsWith('/'));
  if (comment)
    throw new YamlError(text.slice(0, comment.index).split('\n').length, 'JSON has no comments; remove this one');
}

/** Aliases can make a short text stand for a huge value, or for one that contains itself. */
function refuseEndless(root: Json, limit: number): void {
  let left = limit;
  const visit = (value: Json, depth: number) => {
    if (left-- < 0 || depth > MAX_NESTING)
      throw new YamlError(1, 'it nests too deeply, or its aliases repeat too much');
    if (typeof value === 'object' && value !== null) for (const child of Object.values(value)) visit(child, depth + 1);
  };
  visit(root, 0);
}

/**
 * The documents in YAML or JSON text. `js-yaml` reads them, three times as fast as `yaml`. That one reads what people
 * write but the specification forbids: a closing bracket at its key's indentation.
 */
export class YamlText {
  readonly values: Json[];
  private outlines?: Outline[];
  private lines?: LineCounter;

  /** Throws YamlError. With `lastKeyWins`, a key may be repeated. */
  constructor(
    private readonly text: string,
    lastKeyWins = false,
  ) {
    refuseJsonComments(text);
    try {
      this.values = loadAll(text, { schema: READING, json: lastKeyWins, maxTotalMergeKeys: MAX_EXPANSION }) as Json[];
    } catch (error) {
      if (text.length > MAX_TREE_LENGTH && error instanceof YAMLException)
        throw explain(text, (error.mark?.line ?? 0) + 1, error.reason);
      this.values = this.readTree(lastKeyWins);
    }
    refuseEndless(this.values, text.length + MAX_EXPANSION);
  }

  /** The line of the deepest part of the path that a document has. */
  lineOf(index: number, path: Path): number {
    let outline = (this.outlines ??= outlinesOfText(this.text))[index];
    let offset = outline?.offset ?? 0;
    for (const step of path) {
      outline = outline?.part(String(step));
      offset = outline?.offset ?? offset;
    }
    return this.lineAt(offset);
  }

  private lineAt(offset: number): number {
    if (!this.lines) {
      this.lines = new LineCounter();
      this.lines.addNewLine(0);
      for (const { index } of this.text.matchAll(/\n/g)) this.lines.addNewLine(index + 1);
    }
    return this.lines.linePos(offset).line;
  }

  private readTree(lastKeyWins: boolean): Json[] {
    const options = { prettyErrors: false, merge: true, intAsBigInt: true, uniqueKeys: !lastKeyWins };
    const documents = parseAllDocuments(this.text, options);
    // Later syntax errors are mostly echoes of the first.
    const [fault] = documents.flatMap(({ errors, warnings }) => [...errors, ...warnings]);
    if (fault) throw explain(this.text, this.lineAt(fault.pos[0]), fault.message);
    this.outlines = documents.map((document) => outlineOfTree(document));
    try {
      return documents.map((one) => one.toJS({ reviver: keepDigits, maxAliasCount: MAX_ALIASES }) as Json);
    } catch (error) {
      throw new YamlError(1, (error as Error).message);
    }
  }
}
