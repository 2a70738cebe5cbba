import { asText, type Tool } from '@reach/catalog';
import { isObject, type Json, type JsonObject } from '@reach/contracts';
import { spellOut, termsOf } from '@reach/search';
import type { Listing } from './decision.ts';
import { faultOf, parametersOf } from './parameters.rules.ts';
import { positionIn } from './speech.rules.ts';

const MAX_ITEMS = 50;
const MAX_FIELDS = 20;
const MAX_VALUE_LENGTH = 200;
const MONTHS = 'january february march april may june july august september october november december'.split(' ');
const HAN_MONTHS = '一 二 三 四 五 六 七 八 九 十 十一 十二'.split(' ');

/** The short, plain fields of a record. */
export const scalarsOf = (value: Json | undefined): JsonObject =>
  Object.fromEntries(
    Object.entries(isObject(value) ? value : {})
      .filter(([, child]) => typeof child !== 'object' && asText(child).length <= MAX_VALUE_LENGTH)
      .slice(0, MAX_FIELDS),
  );

/** The records in an output that is a list of them, or has one. */
export function listingOf(tool: string, output: Json | undefined): Listing | undefined {
  for (const [field, value] of isObject(output) ? Object.entries(output) : [['', output] as const]) {
    // "The last one" of a longer list would be wrong.
    if (Array.isArray(value) && value.length && value.every(isObject))
      return { source: `${tool} ${field}`.toLowerCase(), items: value.length > MAX_ITEMS ? [] : value.map(scalarsOf) };
  }
  return undefined;
}

function wordsFor(value: Json): string[] {
  const month = Number(/^\d{4}-(\d\d)/.exec(asText(value))?.[1]);
  if (month) return [MONTHS[month - 1] ?? '', `${HAN_MONTHS[month - 1]}月`];
  return typeof value === 'string' && !/\d/.test(value) ? termsOf(value) : [];
}

/** The item that "the second one" or "the March invoice" means, if just one fits. */
export function itemMeant(text: string, { items }: Listing): JsonObject | undefined {
  const position = positionIn(text);
  if (position !== undefined) return items.at(position);
  const spelt = text.replace(/(\d{1,2})月/g, (whole, month: string) => `${HAN_MONTHS[Number(month) - 1] ?? whole}月`);
  const said = new Set(termsOf(spelt));
  const scores = items.map(
    (item) =>
      Object.values(item)
        .flatMap(wordsFor)
        .filter((word) => said.has(word)).length,
  );
  const best = Math.max(0, ...scores);
  return best && scores.indexOf(best) === scores.lastIndexOf(best) ? items[scores.indexOf(best)] : undefined;
}

/** A plain `id` counts for `invoice_id` in a list of invoices. */
export const isListedKind = (argument: string, { source }: Listing): boolean =>
  source.includes(spellOut(argument).toLowerCase().split(' ')[0] ?? '');

/** The tool's ids that the item holds. */
export function idsFrom(item: JsonObject, listing: Listing, tool: Tool): JsonObject {
  return Object.fromEntries(
    parametersOf(tool).flatMap(({ name, isId, pattern }) => {
      const isItsKind = pattern !== undefined || isListedKind(name, listing);
      const value = Object.hasOwn(item, name) ? item[name] : isItsKind ? item.id : undefined;
      return isId && value !== undefined && !faultOf(tool, name, value) ? [[name, value]] : [];
    }),
  );
}
