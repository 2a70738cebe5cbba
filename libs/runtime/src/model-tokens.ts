import { createRequire } from 'node:module';

type Encoding = typeof import('gpt-tokenizer/encoding/o200k_base');

let encoding: Encoding | undefined;

// A special token's name in users' text is just text.
const AS_TEXT = { disallowedSpecial: new Set<string>() };

/** How many tokens a model would count, by o200k_base. The vocabulary is large, so it loads on first use. */
export function countTokens(text: string): number {
  encoding ??= createRequire(import.meta.url)('gpt-tokenizer/encoding/o200k_base') as Encoding;
  return encoding.countTokens(text, AS_TEXT);
}
