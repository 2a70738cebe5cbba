import { propertiesOf } from '@reach/catalog';
import { escapePointer, type FieldProblem, isObject, type Json, XML_NAME } from '@reach/contracts';
import { resolved } from './schema.rules.ts';

const ESCAPES: Record<string, string> = {
  '&': '&amp;',
  '<': '&lt;',
  '>': '&gt;',
  '"': '&quot;',
  "'": '&apos;',
  '\r': '&#13;',
};
const NOT_XML = /[^\t\n\r -\uD7FF\uE000-\uFFFD\u{10000}-\u{10FFFF}]/u;
const NIL = ' xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:nil="true"';

// xs:decimal has no exponent.
const DECIMAL = { useGrouping: false, maximumSignificantDigits: 21 };

export const escapeXml = (text: string): string => text.replace(/[&<>"'\r]/g, (character) => ESCAPES[character] ?? '');

const textOf = (value: Json): string =>
  escapeXml(typeof value === 'number' ? value.toLocaleString('en', DECIMAL) : `${value as string | bigint | boolean}`);

/** A parser turns plain tabs and line breaks in an attribute into spaces. */
export const attribute = (name: string, value: Json): string =>
  ` ${name}="${textOf(value).replaceAll('\n', '&#10;').replaceAll('\t', '&#9;')}"`;

const isChild = (key: string) => !key.startsWith('@') && key !== '#text';

/** What XML can't carry. A key is an element's name, or `@name` for an attribute, or `#text`. */
export function problemsForXml(value: Json, path = ''): FieldProblem[] {
  if (typeof value === 'string')
    return NOT_XML.test(value) ? [{ path, expected: 'text without control characters' }] : [];
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, child]) => {
    const here = `${path}/${escapePointer(key)}`;
    if (Array.isArray(value))
      return Array.isArray(child) ? { path: here, expected: 'no list in a list' } : problemsForXml(child, here);
    if (key === '@xmlns' || (key !== '#text' && !XML_NAME.test(key.replace(/^@/, ''))))
      return { path: here, expected: 'a field whose name is an XML name' };
    return !isChild(key) && typeof child === 'object'
      ? { path: here, expected: 'text or a number' }
      : problemsForXml(child, here);
  });
}

/** Children come in the order of the schema's properties, as an xs:sequence needs. A list repeats its element. */
export function element(name: string, value: Json, schema: Json | undefined, declarations = '', root = schema): string {
  const own = resolved(schema, root);
  if (Array.isArray(value)) return value.map((item) => element(name, item, own.items, '', root)).join('');
  if (value === null) return `<${name}${NIL}/>`;
  if (!isObject(value)) return `<${name}>${textOf(value)}</${name}>`;

  const properties = propertiesOf(own);
  const keys = [...new Set([...Object.keys(properties), ...Object.keys(value)])].filter((key) =>
    Object.hasOwn(value, key),
  );
  const attributes = keys.filter((key) => key.startsWith('@')).map((key) => attribute(key.slice(1), value[key] ?? ''));
  const children = keys.filter(isChild).map((key) => element(key, value[key] ?? null, properties[key], '', root));
  return `<${name}${declarations}${attributes.join('')}>${textOf(value['#text'] ?? '')}${children.join('')}</${name}>`;
}
