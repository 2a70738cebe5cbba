import { digest, MINUTE_MS } from '@reach/contracts';
import { Cache } from '@reach/runtime';
import { type Adapter, type Answer, type BackendRequest, type Exchange, Misconfigured, ok } from '../adapter.ts';
import { HttpBackend } from '../http/http-backend.client.ts';
import type { McpSession } from './session.client.ts';

/** Longer than any call, so that those under way end first. */
const CLOSE_AFTER_MS = 2 * MINUTE_MS;

/** Calls the tools of an upstream MCP server, over streamable HTTP. */
export class McpAdapter extends HttpBackend implements Adapter {
  private readonly sessions = new Cache<string, McpSession>({
    max: 1000,
    ttl: 10 * MINUTE_MS,
    ttlAutopurge: true,
    updateAgeOnGet: true,
    dispose: (session) => void setTimeout(() => void session.close(), CLOSE_AFTER_MS).unref(),
  });

  check = () => [];

  send(endpoint: string, call: BackendRequest, exchange: Exchange): Promise<Answer> {
    return this.inSession(endpoint, call, exchange, true);
  }

  override examine(endpoint: string, call: BackendRequest, exchange: Exchange): Promise<Answer> {
    return this.inSession(endpoint, call, exchange, false);
  }

  override async close(): Promise<void> {
    this.sessions.clear();
    await super.close();
  }

  private async inSession(
    endpoint: string,
    call: BackendRequest,
    exchange: Exchange,
    run: boolean,
    isFirstTry = true,
  ): Promise<Answer> {
    const { Drifted, McpSession, Refused } = await import('./session.client.ts');
    const proof = await this.credentials.proofFor(call.caller, exchange);
    const key = digest(endpoint, call.caller.agent, call.caller.user);
    const session = this.sessions.getOrInsertComputed(
      key,
      () => new McpSession(endpoint, this.around.addresses, proof),
    );
    session.proof = proof;
    let called = false;
    try {
      const upstream = await session.pinnedTool(call);
      called = run;
      return run ? await session.call(upstream, call, exchange) : ok(null);
    } catch (error) {
      const status = error instanceof Refused ? error.answer.status : undefined;
      // The protocol says 404 for a session that has ended; many servers say 400.
      const sessionEnded = session.hasState && (status === 404 || status === 400);
      const isSpoilt = sessionEnded || (!called && !(error instanceof Drifted));
      if (isSpoilt && this.sessions.peek(key) === session) this.sessions.delete(key);
      if (!(error instanceof Refused)) throw error;

      if (status === 401) proof.noteRefusal?.();
      const isStale = sessionEnded || (status === 401 && proof.noteRefusal !== undefined);
      if (called) return { ...error.answer, refusal: isStale ? 'stale' : undefined };
      if (isStale && isFirstTry) return this.inSession(endpoint, call, exchange, run, false);
      // The tool was not called, so this must not count as its answer.
      const isPassing = error.answer.status >= 500 || status === 429;
      throw isPassing
        ? error
        : new Misconfigured(`The upstream server refused a session (HTTP ${status}).`, { cause: error });
    }
  }
}
