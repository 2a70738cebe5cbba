import { asText } from '@reach/catalog';
import {
  type BodyField,
  bodyKindOf,
  type HttpBody,
  isObject,
  type Json,
  type JsonObject,
  stringifyJson,
} from '@reach/contracts';
import { createHash } from 'node:crypto';
import { pairsOf, plainPairs } from './style.rules.ts';

interface Payload {
  type: string;
  content: string | Buffer;
}

interface Part {
  name: string;
  filename?: string;
  type?: string;
  content: string | Buffer;
}

/** A file argument, which was checked before the call was claimed. */
interface FileValue {
  base64?: string;
  text?: string;
  filename?: string;
  content_type?: string;
}

const fileOf = (value: Json): FileValue => (isObject(value) ? value : { text: asText(value) });

const contentOf = ({ base64, text = '' }: FileValue) => (base64 === undefined ? text : Buffer.from(base64, 'base64'));

const isStyled = ({ style, explode }: BodyField) => style !== undefined || explode !== undefined;

const formPairs = (name: string, value: Json, field: BodyField) =>
  isStyled(field) ? pairsOf(name, value, field) : plainPairs(name, value);

function partsOf(name: string, value: Json, { file, type, style, explode }: BodyField): Part[] {
  if (file) {
    return [value]
      .flat()
      .map(fileOf)
      .map((one) => ({
        name,
        filename: one.filename || name,
        type: one.content_type || (type ?? 'application/octet-stream'),
        content: contentOf(one),
      }));
  }
  if (isStyled({ style, explode })) {
    const pairs = new URLSearchParams(pairsOf(name, value, { style, explode }).join('&'));
    return [...pairs].map(([key, content]) => ({ name: key, content }));
  }
  if (type && bodyKindOf(type) === 'json') return [{ name, type, content: stringifyJson(value) }];
  return [value].flat().map((item) => ({
    name,
    type: type ?? (typeof item === 'object' ? 'application/json' : undefined),
    content: asText(item),
  }));
}

/** As browsers do, so that a name can't end its header. The backslash would escape the closing quote. */
const quoted = (text: string) => `"${text.replace(/["\\\p{Cc}]/gu, encodeURIComponent)}"`;

/** Written here because FormData can give no part a type without making it a file. */
function multipart(parts: Part[]): Payload {
  // No content can hold its own hash, and a resend has the same bytes.
  const hash = parts.reduce((all, { content }) => all.update(content), createHash('sha256'));
  const boundary = `reach-${hash.digest('hex').slice(0, 40)}`;
  const pieces = parts.flatMap(({ name, filename, type, content }) => [
    `--${boundary}\r\nContent-Disposition: form-data; name=${quoted(name)}`,
    filename === undefined ? '' : `; filename=${quoted(filename)}`,
    type ? `\r\nContent-Type: ${type}\r\n\r\n` : '\r\n\r\n',
    content,
    '\r\n',
  ]);
  return {
    type: `multipart/form-data; boundary=${boundary}`,
    content: Buffer.concat([...pieces, `--${boundary}--\r\n`].map((piece) => Buffer.from(piece))),
  };
}

export function encodeBody(value: Json, { type, fields = {} }: HttpBody): Payload {
  const kind = bodyKindOf(type);
  if (kind === 'json') return { type, content: stringifyJson(value) };
  if (kind === 'raw') return { type: fileOf(value).content_type || type, content: contentOf(fileOf(value)) };

  // A form has no way to say null.
  const entries = Object.entries(value as JsonObject).filter(([, item]) => item !== null);
  const fieldOf = (name: string) => (Object.hasOwn(fields, name) && fields[name]) || {};
  if (kind === 'form')
    return { type, content: entries.flatMap(([name, item]) => formPairs(name, item, fieldOf(name))).join('&') };
  // Files come last: some servers want a file's description before the file.
  entries.sort(([a], [b]) => Number(fieldOf(a).file ?? false) - Number(fieldOf(b).file ?? false));
  return multipart(entries.flatMap(([name, item]) => partsOf(name, item, fieldOf(name))));
}
