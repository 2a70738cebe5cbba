import { type Json, type JsonObject, stringifyJson } from '@reach/contracts';

const PLACEHOLDER = /\{([^{}]+)\}/;

export const asText = (value: Json): string => (typeof value === 'string' ? value : stringifyJson(value));

export const percentEncode = (text: string): string => encodeURIComponent(text.toWellFormed());

/** Text with `{argument}` placeholders, such as a path or a resource. */
export class Template {
  readonly names: string[];
  /** Literal text at even positions, names at odd ones. */
  private readonly parts: string[];

  constructor(text: string) {
    this.parts = text.split(PLACEHOLDER);
    this.names = this.parts.filter((_, index) => index % 2 === 1);
  }

  /** Values are percent-encoded, so none can pass for the template's own punctuation. */
  render(values: JsonObject): string {
    return this.fill((name) => percentEncode(asText(values[name] ?? '')));
  }

  /** For a caller that encodes the values itself. */
  fill(textFor: (name: string) => string): string {
    return this.parts.map((part, index) => (index % 2 ? textFor(part) : part)).join('');
  }
}
