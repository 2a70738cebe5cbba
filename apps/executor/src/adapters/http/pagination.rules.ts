import { valueAt } from '@reach/catalog';
import type { Json, JsonObject, Pagination } from '@reach/contracts';
import type { Answer } from '../adapter.ts';

/** Where the next page is: at a URL, or behind other arguments. */
export type NextPage = { url: string } | { arguments: JsonObject };

const LINK = /<([^<>]*)>((?:[^,"<]|"[^"]*")*)/g;
const LAST_ITEM = /\/-1(?=\/|$)/;
const RELATIONS = /;\s*rel\s*=\s*(?:"([^"]*)"|([^\s;]+))/i;

/** RFC 8288. */
function nextLink(header: string): string | undefined {
  for (const [, url, parameters = ''] of header.matchAll(LINK)) {
    const [, quoted, bare] = RELATIONS.exec(parameters) ?? [];
    if ((quoted ?? bare)?.toLowerCase().split(/\s+/).includes('next')) return url;
  }
  return undefined;
}

/** A page may say null for an empty list. Nothing, if it has no list there at all. */
export function itemsOf(pagination: Pagination, body: Json): Json[] | undefined {
  const items = valueAt(body, pagination.items ?? '');
  return items === null ? [] : Array.isArray(items) ? items : undefined;
}

/** Nothing after the last page. `args` are those that brought this one. */
export function nextPage(pagination: Pagination, args: JsonObject, page: Answer, count: number): NextPage | undefined {
  if (pagination.has_more && valueAt(page.body, pagination.has_more) === false) return undefined;
  if (pagination.style === 'link' || pagination.style === 'url') {
    const url =
      pagination.style === 'url' ? valueAt(page.body, pagination.next) : nextLink(page.headers.link?.toString() ?? '');
    return url && typeof url === 'string' ? { url } : undefined;
  }
  const { argument } = pagination;
  const at = (position: Json) => ({ arguments: { ...args, [argument]: position } });
  if (pagination.style === 'cursor') {
    const cursor = valueAt(page.body, pagination.next.replace(LAST_ITEM, `/${count - 1}`)) ?? '';
    return cursor === '' || cursor === false ? undefined : at(cursor);
  }
  if (!count) return undefined;
  return at(
    pagination.style === 'page' ? Number(args[argument] ?? pagination.first) + 1 : Number(args[argument] ?? 0) + count,
  );
}
