import { Controller, Get, Param, Req, Res } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import { digest, Problem } from '@reach/contracts';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { readdir, readFile } from 'node:fs/promises';
import { extname } from 'node:path';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { newSecret } from './vault.ts';

/** Beside the bundle. */
const ASSETS = new URL('console/', import.meta.url);
const TYPES: Record<string, string> = { '.js': 'text/javascript', '.css': 'text/css', '.svg': 'image/svg+xml' };

const policyFor = (nonce: string) =>
  [
    "default-src 'none'",
    "script-src 'self'",
    `style-src 'self' 'nonce-${nonce}'`,
    "img-src 'self' data:",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
  ].join('; ');

const pageFor = (nonce: string) => `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>Agent-Reach</title>
<link rel="icon" href="/console/assets/logo.svg">
<link rel="stylesheet" href="/console/assets/main.css">
<script type="module" src="/console/assets/main.js" nonce="${nonce}"></script>
<div id="root"></div>
<noscript>The console needs JavaScript.</noscript>
</html>`;

async function load(name: string) {
  const plain = await readFile(new URL(name, ASSETS));
  return { plain, zipped: await promisify(gzip)(plain), tag: `W/"${digest(plain.toString())}"` };
}

/** The page holds no data, so it needs no session. */
@Controller('console')
export class ConsolePageController {
  private names?: string[];
  private readonly assets = new Map<string, ReturnType<typeof load>>();

  constructor(host: HttpAdapterHost) {
    // Nest drops the last slash from a route, and people type it.
    host.httpAdapter.getInstance<FastifyInstance>().addHook('onRequest', ({ url }, reply, done) => {
      if (url === '/console/' || url.startsWith('/console/?')) this.page(reply);
      else done();
    });
  }

  @Get(['', ':page', ':page/:id'])
  page(@Res() reply: FastifyReply): void {
    const nonce = newSecret();
    reply
      .type('text/html; charset=utf-8')
      .headers({
        'content-security-policy': policyFor(nonce),
        'cache-control': 'no-store',
        'cross-origin-opener-policy': 'same-origin',
        'referrer-policy': 'no-referrer',
        'x-content-type-options': 'nosniff',
      })
      .send(pageFor(nonce));
  }

  @Get('assets/:file')
  async asset(@Param('file') name: string, @Req() { headers }: FastifyRequest, @Res() reply: FastifyReply) {
    if (!(this.names ??= await readdir(ASSETS)).includes(name))
      throw new Problem('not_found', 'There is no such file.');
    const { plain, zipped, tag } = await this.assets.getOrInsertComputed(name, load);
    reply.type(`${TYPES[extname(name)] ?? 'text/plain'}; charset=utf-8`).headers({
      etag: tag,
      'cache-control': 'no-cache',
      vary: 'accept-encoding',
      'x-content-type-options': 'nosniff',
    });
    if (headers['if-none-match'] === tag) reply.code(304).send();
    else if (headers['accept-encoding']?.includes('gzip')) reply.header('content-encoding', 'gzip').send(zipped);
    else reply.send(plain);
  }
}
