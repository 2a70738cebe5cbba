import { JsonError, parseJson } from '@reach/contracts';
import { isUtf8 } from 'node:buffer';
import { MIMEType } from 'node:util';
import type { Answer } from '../adapter.ts';

const utf8 = new TextDecoder();
const LOOKS_LIKE_JSON = /^\s*[[{]/;
const LABELLED_AS_TEXT = /^text\/|json|[/+]xml|charset=/i;

/** JSON becomes a value, whatever its label says; other text stays a string; anything else comes as base64. */
export function readBody(bytes: Buffer, contentType = ''): Pick<Answer, 'body' | 'unusable'> {
  if (!bytes.length) return { body: null };
  if (!LABELLED_AS_TEXT.test(contentType) && !isUtf8(bytes))
    return { body: { content_type: contentType || 'application/octet-stream', base64: bytes.toString('base64') } };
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
