import { tuningOf, unsafePathArguments } from '@reach/catalog';
import { digest, type Json, type Pagination } from '@reach/contracts';
import { type Adapter, type Answer, type BackendRequest, type Exchange, ok } from '../adapter.ts';
import { HttpBackend, type Reply } from './http-backend.client.ts';
import { itemsOf, nextPage } from './pagination.rules.ts';
import { pathWithin } from './redirect.rules.ts';
import { buildRequest, type HttpRequest } from './request.rules.ts';

export class HttpAdapter extends HttpBackend implements Adapter {
  check(call: BackendRequest) {
    return unsafePathArguments(call.tool, call.arguments);
  }

  send(endpoint: string, call: BackendRequest, exchange: Exchange): Promise<Answer> {
    const { pagination } = call.tool.manifest;
    return pagination
      ? this.collect(endpoint, pagination, call, exchange)
      : this.page(endpoint, this.below(endpoint, buildRequest(call)), call, exchange);
  }

  /** XML becomes a value where the tool promises one. */
  private async page(endpoint: string, request: HttpRequest, call: BackendRequest, exchange: Exchange): Promise<Reply> {
    const reply = await this.request(endpoint, request, call, exchange);
    const { output_schema: schema, pagination } = call.tool.manifest;
    const isXml = typeof reply.body === 'string' && /[/+]xml\b/i.test(reply.headers['content-type']?.toString() ?? '');
    if (!isXml || !schema || schema.type === 'string' || pagination) return reply;
    return { ...reply, ...(await import('../soap/xml-reader.rules.ts')).readXmlAnswer(reply, schema) };
  }

  /** Gathers pages up to the limits on pages and bytes, and says whether there are more. */
  private async collect(
    endpoint: string,
    pagination: Pagination,
    call: BackendRequest,
    exchange: Exchange,
  ): Promise<Answer> {
    const pages: Json[][] = [];
    const gathered = (more: boolean, next?: Json) =>
      ok({ items: pages.flat(), more, ...(next !== undefined && { next }) });
    let args = call.arguments;
    let request = this.below(endpoint, buildRequest(call));
    let bytesLeft = tuningOf(call.tool).max_response_bytes;
    const position = () => ('argument' in pagination ? args[pagination.argument] : undefined);

    while (pages.length < pagination.max_pages) {
      const page = await this.page(endpoint, request, call, exchange);
      if (page.status >= 300 || page.unusable) return page;
      if ((bytesLeft -= page.bytes) < 0) break;
      const items = itemsOf(pagination, page.body);
      if (!items) return { ...page, unusable: `without a list at ${pagination.items ?? 'its root'}` };
      if (items.length && digest(items) === digest(pages.at(-1) ?? null))
        return { ...page, unusable: "the same page again: the tool's pagination does not fit the backend" };
      pages.push(items);

      const next = nextPage(pagination, args, page, items.length);
      if (!next) return gathered(false);
      if ('arguments' in next) {
        args = next.arguments;
        request = this.below(endpoint, buildRequest({ ...call, arguments: args }));
      } else {
        const path = pathWithin(new URL(endpoint).origin, page.path, next.url);
        if (path === undefined) return { ...page, unusable: 'continued at another origin, which is not followed' };
        request = { ...request, path };
      }
    }
    return gathered(true, position());
  }
}
