import { JsonError, parseJson } from '@reach/contracts';
import { MIMEType } from 'node:util';
import type { Answer } from '../adapter.ts';

const utf8 = new TextDecoder();
const LOOKS_LIKE_JSON = /^\s*[[{]/;

/** JSON becomes a value, whatever its label says; other text stays a string. */
export function readBody(bytes: Buffer, contentType = ''): Pick<Answer, 'body' | 'unusable'> {
  if (!bytes.length) return { body: null };
  let text: string;
  try {
    const charset = /charset=(?!utf-8)/i.test(contentType) && new MIMEType(contentType).params.get('charset');
    text = (charset ? new TextDecoder(charset) : utf8).decode(bytes);
  } catch {
    return { body: null, unusable: 'in an unknown character set' };
  }
  const isLabelledJson = /json/i.test(contentType);
  try {
    return { body: isLabelledJson || LOOKS_LIKE_JSON.test(text) ? parseJson(text) : text };
  } catch (error) {
    if (!(error instanceof JsonError)) throw error;
    // The parser's own message quotes the backend's text.
    return isLabelledJson
      ? { body: text, unusable: error.reason === 'too_deep' ? error.message : 'not valid JSON' }
      : { body: text };
  }
}
