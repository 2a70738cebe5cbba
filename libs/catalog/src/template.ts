import { type Json, type JsonObject, stringifyJson } from '@reach/contracts';

const PLACEHOLDER = /\{([^{}]+)\}/;

export const asText = (value: Json): string => (typeof value === 'string' ? value : stringifyJson(value));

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
    return this.parts
      .map((part, index) => (index % 2 ? encodeURIComponent(asText(values[part] ?? '').toWellFormed()) : part))
      .join('');
  }
}
