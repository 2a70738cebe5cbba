import { valueAt } from '@reach/catalog';
import { isObject, type Json, type JsonObject, parseJson, parseStored, stringifyJson } from '@reach/contracts';
import { posix } from 'node:path';
import { YamlError, YamlText } from '../../yaml-text.ts';

/** A fault of the document, or something in it that no manifest can express. */
export class Unimportable extends Error {}

/** Gives the text of a file by its path from the main document's folder. It is the importer's only way to anything. */
export type ReadFile = (path: string) => string | undefined;

export const objectIn = (value: Json | undefined): JsonObject => (isObject(value) ? value : {});
export const listIn = (value: Json | undefined): Json[] => (Array.isArray(value) ? value : []);
export const textIn = (value: Json | undefined): string =>
  typeof value === 'string' || typeof value === 'number' ? `${value}` : '';

function parse(name: string, given: string): Json {
  const text = given.replace(/^\uFEFF/, '');
  try {
    return parseJson(text);
  } catch {
    // YAML is the wider language, and its errors have lines.
  }
  try {
    return new YamlText(text, true).values.find((value) => value !== null) ?? null;
  } catch (error) {
    throw error instanceof YamlError ? new Unimportable(`${name}:${error.line}: ${error.message}`) : error;
  }
}

function unescaped(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

const IS_ABSOLUTE = /^([a-z][a-z0-9+.-]*:|[/\\])/i;

/** Makes the references in a file relative to the main document's folder, so that none needs its file known later. */
function rebase(value: Json, file: string): void {
  if (typeof value !== 'object' || value === null) return;
  for (const child of Object.values(value)) rebase(child, file);
  if (!isObject(value) || typeof value.$ref !== 'string' || IS_ABSOLUTE.test(value.$ref)) return;
  const [path = '', pointer = ''] = value.$ref.split('#');
  value.$ref = `${path ? posix.join(posix.dirname(file), path) : file}#${pointer}`;
}

/** An OpenAPI document with the files that it refers to. */
export class Documents {
  readonly root: JsonObject;
  private readonly files = new Map<string, Json | Unimportable>();

  constructor(
    private readonly name: string,
    text: string,
    private readonly read: ReadFile,
  ) {
    this.root = objectIn(parse(name, text));
    this.files.set(name, this.root);
  }

  /** Follows references to their end. The result is the same object each time, so it can serve as a key. */
  resolve(value: Json | undefined): JsonObject {
    const seen = new Set<Json | undefined>();
    let at = value;
    while (isObject(at) && typeof at.$ref === 'string') {
      if (seen.has(at)) throw new Unimportable(`$ref "${at.$ref}" leads only to itself`);
      seen.add(at);
      at = this.follow(at.$ref);
    }
    return objectIn(at);
  }

  private follow(ref: string): Json {
    const [path = '', pointer = ''] = ref.split('#').map(unescaped);
    if (IS_ABSOLUTE.test(path))
      throw new Unimportable(
        `$ref "${ref}" is not fetched; save it beside the document and make the reference relative`,
      );
    const file = this.files.getOrInsertComputed(path ? posix.normalize(path) : this.name, (name) => this.load(name));
    if (file instanceof Unimportable) throw file;
    const target = /^(\/|$)/.test(pointer) ? valueAt(file, pointer) : undefined;
    if (target === undefined) throw new Unimportable(`$ref "${ref}" leads nowhere`);
    return target;
  }

  private load(name: string): Json | Unimportable {
    try {
      const text = this.read(name);
      if (text === undefined) return new Unimportable(`the file ${name} is missing`);
      // A copy, because an alias would have its reference rebased twice.
      const content = parseStored<Json>(stringifyJson(parse(name, text)));
      rebase(content, name);
      return content;
    } catch (error) {
      if (error instanceof Unimportable) return error;
      throw error;
    }
  }
}
