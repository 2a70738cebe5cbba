import { fullArguments, keyArguments, type Tool, tuningOf } from '@reach/catalog';
import { type DecidedCall, digest, type GrantedCall, MCP_WAIT_MS, requestKey } from '@reach/contracts';

/** What makes two requests the same write. */
export interface WriteKey {
  /** `blind` is the content of a write that came with neither id nor key. */
  kind: 'caller' | 'derived' | 'blind';
  value: string;
  /** For a caller's key: what it was used for. For a derived key: what was injected. */
  content?: string;
  user?: string;
  windowMs: number;
}

export function keyOf(tool: Tool, call: GrantedCall): WriteKey | undefined {
  if (!tool.isWrite) return undefined;
  const { tenant, agent, user } = call.caller;
  const { key_window_ms, derived_key_window_ms: windowMs } = tuningOf(tool);
  const named = keyArguments(tool);
  const key = (kind: WriteKey['kind'], ...parts: unknown[]) => ({
    kind,
    value: digest(kind, tenant, tool.name, ...parts),
  });

  if (call.idempotencyKey !== undefined) {
    // With the injected arguments, or one user's key could swallow another's write to their own account.
    return { ...key('caller', call.idempotencyKey), content: digest(fullArguments(call)), windowMs: key_window_ms };
  }
  if (named.length) {
    const args = fullArguments(call);
    const content = digest(call.grant.injected ?? {});
    return { ...key('derived', ...named.map((name) => args[name])), content, user, windowMs };
  }
  return call.origin.withoutId
    ? { ...key('blind', agent, user, call.session, fullArguments(call)), windowMs }
    : undefined;
}

/** The key that the backend sees. A derived key isn't sent: the same arguments can be a new write later. */
export const wireKeyOf = (call: GrantedCall): string =>
  call.idempotencyKey === undefined
    ? digest('request', requestKey(call))
    : digest('key', call.caller.tenant, call.tool, call.idempotencyKey);

/** Only an outcome that may have had an effect keeps its key. */
export const keepsKey = (status: string | undefined): boolean =>
  status === undefined || status === 'succeeded' || status === 'unknown';

/** What a result needs to get from here to the gateway. */
const WAY_BACK_MS = 250;

/** Whether an MCP call that ends now has been answered as pending, so that its client may still send it again. */
export const endsUnseen = ({ origin, approval }: DecidedCall, now: number): boolean =>
  origin.via === 'mcp' && (approval !== undefined || now + WAY_BACK_MS >= origin.receivedAt + MCP_WAIT_MS);
