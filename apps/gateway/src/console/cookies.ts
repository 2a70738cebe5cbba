import { Injectable } from '@nestjs/common';
import { CallbackUrls } from '@reach/identity';
import { parseCookie, stringifySetCookie } from 'cookie';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Vault } from './vault.ts';

/** The issuer's redirect comes from another site, and must bring the cookie of its sign-in along. */
const SAME_SITE = { session: 'strict', 'sign-in': 'lax' } as const;
type Kind = keyof typeof SAME_SITE;

@Injectable()
export class Cookies {
  constructor(
    private readonly urls: CallbackUrls,
    private readonly vault: Vault,
  ) {}

  /** Where browsers reach the gateway. */
  originOf({ protocol, host }: FastifyRequest): string {
    return this.urls.publicUrl ?? `${protocol}://${host}`;
  }

  read(request: FastifyRequest, kind: Kind): string | undefined {
    return parseCookie(request.headers.cookie ?? '')[this.nameOf(request, kind)];
  }

  /** Without a value it is removed. */
  write(reply: FastifyReply, kind: Kind, value?: string): void {
    const { request } = reply;
    const options = { path: '/', httpOnly: true, sameSite: SAME_SITE[kind], secure: this.isSecure(request) };
    const life = value === undefined && { maxAge: 0 };
    const name = this.nameOf(request, kind);
    reply.header('set-cookie', stringifySetCookie({ name, value: value ?? '', ...options, ...life }));
  }

  private isSecure(request: FastifyRequest): boolean {
    return this.originOf(request).startsWith('https:');
  }

  private nameOf(request: FastifyRequest, kind: Kind): string {
    return `${this.isSecure(request) ? '__Host-' : ''}reach-${kind}-${this.vault.mark}`;
  }
}
