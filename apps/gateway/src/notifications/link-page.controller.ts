import { Controller, Get, Param, Req, Res } from '@nestjs/common';
import { Bus } from '@reach/bus';
import { escapeHtml } from '@reach/catalog';
import { type LinkedMessage, OpenLink, Problem } from '@reach/contracts';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { askFor } from './ask.ts';

const HEADERS = {
  'content-type': 'text/html; charset=utf-8',
  'content-security-policy': "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'",
  'cache-control': 'no-store',
  'referrer-policy': 'no-referrer',
  'x-content-type-options': 'nosniff',
  'x-robots-tag': 'noindex',
};

const GONE: LinkedMessage = { title: 'No such message', body: 'The link is incomplete, or has expired.', links: [] };

const page = ({ title, body, links }: LinkedMessage) => `<!doctype html>
<html lang="en">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>${escapeHtml(title)}</title>
<style>body { font: 1rem/1.5 system-ui; max-width: 40rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }</style>
<h1 dir="auto">${escapeHtml(title)}</h1>
<p dir="auto" style="white-space: pre-wrap">${escapeHtml(body)}</p>
<ul>${links.map(({ text, url }) => `<li><a href="${escapeHtml(url)}">${escapeHtml(text)}</a></li>`).join('')}</ul>
</html>`;

/** A link only displays. The page has no form and no script, because mail scanners open links and press buttons. */
@Controller('n')
export class LinkPageController {
  constructor(private readonly bus: Bus) {}

  @Get(':ticket')
  async show(@Param('ticket') ticket: string, @Req() request: FastifyRequest, @Res() reply: FastifyReply) {
    const message = await askFor(this.bus, request, OpenLink, { ticket }).catch((error: unknown) =>
      error instanceof Problem && error.reason === 'not_found' ? GONE : Promise.reject(error),
    );
    void reply
      .code(message === GONE ? 404 : 200)
      .headers(HEADERS)
      .send(page(message));
  }
}
