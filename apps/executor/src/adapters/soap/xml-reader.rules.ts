import { propertiesOf } from '@reach/catalog';
import { isObject, type Json, type JsonObject, parseJson } from '@reach/contracts';
import { XMLParser } from 'fast-xml-parser';
import type { Answer } from '../adapter.ts';
import { resolved } from './schema.rules.ts';

const parser = new XMLParser({
  removeNSPrefix: true,
  ignoreAttributes: false,
  attributeNamePrefix: '@',
  ignoreDeclaration: true,
  ignorePiTags: true,
  // Only the schema knows that 007 is a code and 7 a number.
  parseTagValue: false,
  // Character references, such as &#233;, are decoded only with this.
  htmlEntities: true,
});

const BOOLEANS = new Map([
  ['true', true],
  ['1', true],
  ['false', false],
  ['0', false],
]);
const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

/** The root element. Nothing, if the text is not well-formed or has a DTD, whose entities could blow it up. */
export function parseXml(text: Json): { name: string; content: Json } | undefined {
  if (typeof text !== 'string' || /<!DOCTYPE/.test(text.replaceAll(/<!\[CDATA\[.*?(\]\]>|$)/gs, ''))) return undefined;
  try {
    // oxlint-disable-next-line no-deprecated -- without it, a reply that was cut off would pass for a whole one
    const [root] = Object.entries(parser.parse(text, true) as JsonObject);
    return root && { name: root[0], content: root[1] };
  } catch {
    return undefined;
  }
}

function scalar(text: string, types: Json[]): Json {
  if (types.includes('string')) return text;
  if (types.includes('boolean') && BOOLEANS.has(text)) return BOOLEANS.get(text) ?? null;
  if ((types.includes('integer') || types.includes('number')) && NUMBER.test(text))
    return /^[+-]?\d+$/.test(text) ? parseJson(`${BigInt(text)}`) : Number(text);
  return text === '' && types.includes('null') ? null : text;
}

/** XML has only text, and can't tell one element from a list of one. The schema says which is meant. */
export function typed(value: Json, schema: Json | undefined, root = schema): Json {
  const own = resolved(schema, root);
  const types = [own.type ?? []].flat();
  if (isObject(value) && BOOLEANS.get(value['@nil'] as string)) return null;
  if (Array.isArray(value) || types.includes('array'))
    return [value].flat().map((item) => typed(item, own.items, root));
  const wantsObject = types.includes('object');
  if (typeof value === 'string')
    return wantsObject ? typed(value ? { '#text': value } : {}, own, root) : scalar(value, types);
  if (!isObject(value)) return value;

  const hasChildren = Object.keys(value).some((key) => !/^[@#]/.test(key));
  if (types.length && !wantsObject && !hasChildren) return typed(value['#text'] ?? '', own, root);
  const properties = propertiesOf(own);
  const emptyLists = Object.entries(properties).filter(([, child]) => resolved(child, root).type === 'array');
  return {
    ...Object.fromEntries(emptyLists.map(([key]) => [key, []])),
    ...Object.fromEntries(Object.entries(value).map(([key, child]) => [key, typed(child, properties[key], root)])),
  };
}

/** The content of the root element. */
export function readXmlAnswer({ status, body }: Answer, schema?: JsonObject): Pick<Answer, 'body' | 'unusable'> {
  const root = parseXml(body);
  return root
    ? { body: typed(root.content, status < 300 ? schema : undefined) }
    : { body, unusable: 'not well-formed XML without a DTD' };
}
