import { guardedPool, tuningOf } from '@reach/catalog';
import { type BackendOverHttp, type Caller, KIB } from '@reach/contracts';
import * as undici from 'undici';
import type { Answer, BackendRequest, Exchange, Hiding } from '../adapter.ts';
import { Credentials } from '../auth/credentials.ts';
import { headersWith, pathWith } from '../auth/proof.rules.ts';
import type { Surroundings } from '../surroundings.ts';
import { dispatch, type SizedAnswer } from './dispatch.client.ts';
import { redirected } from './redirect.rules.ts';
import type { HttpRequest } from './request.rules.ts';

const MAX_PROBE_BYTES = 64 * KIB;
const MAX_REDIRECTS = 5;

export interface Reply extends SizedAnswer {
  /** Where the answer came from, after redirects. */
  path: string;
}

/** What the adapters that speak plain HTTP have in common: connections, credentials and redirects. */
export class HttpBackend {
  readonly endpoints: string[];
  protected readonly credentials: Credentials;
  private readonly sites = new Map<string, { pool: undici.Pool; url: URL }>();

  constructor(
    private readonly backend: BackendOverHttp,
    protected readonly around: Surroundings,
  ) {
    this.endpoints = [backend.url].flat();
    this.credentials = new Credentials(backend, around);
  }

  probe(endpoint: string, exchange: Exchange): Promise<Answer> {
    return dispatch(this.siteOf(endpoint).pool, this.healthRequest(endpoint), MAX_PROBE_BYTES, exchange);
  }

  examine(endpoint: string, call: BackendRequest, exchange: Exchange): Promise<Answer> {
    return this.request(endpoint, this.healthRequest(endpoint), call, exchange);
  }

  hideSecrets(caller: Caller, hiding: Hiding): Promise<void> {
    return this.credentials.hideSecrets(caller, hiding);
  }

  async close(): Promise<void> {
    await Promise.all(this.sites.values().map(({ pool }) => pool.destroy()));
  }

  /** Puts the request's path below the endpoint's. An empty one is the endpoint itself. */
  protected below(endpoint: string, request: HttpRequest): HttpRequest {
    const { pathname } = this.siteOf(endpoint).url;
    return { ...request, path: request.path ? pathname.replace(/\/$/, '') + request.path : pathname };
  }

  /** The path starts at the origin. A read follows redirects within it; a write is sent once. */
  protected async request(
    endpoint: string,
    first: HttpRequest,
    call: BackendRequest,
    exchange: Exchange,
  ): Promise<Reply> {
    const { pool, url } = this.siteOf(endpoint);
    const proof = this.credentials.isEmpty ? undefined : await this.credentials.proofFor(call.caller, exchange);
    for (let request = first, redirects = 0; ; redirects++) {
      const { path, headers } = request;
      const proven = proof
        ? { ...request, path: pathWith(path, proof), headers: headersWith(headers, proof) }
        : request;
      const answer = await dispatch(pool, proven, tuningOf(call.tool).max_response_bytes, exchange);
      if (answer.status === 401 && proof?.noteRefusal) {
        proof.noteRefusal();
        return { ...answer, path, refusal: 'stale' };
      }
      const next = !call.tool.isWrite && redirects < MAX_REDIRECTS && redirected(url.origin, request, answer);
      if (!next) return { ...answer, path };
      request = next;
    }
  }

  private healthRequest(endpoint: string): HttpRequest {
    return this.below(endpoint, { method: 'GET', path: this.backend.health.path, headers: {} });
  }

  private siteOf(endpoint: string): { pool: undici.Pool; url: URL } {
    return this.sites.getOrInsertComputed(endpoint, () => {
      const url = new URL(endpoint);
      return { pool: guardedPool(undici, url, this.around.addresses), url };
    });
  }
}
