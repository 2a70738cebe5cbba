import { TENANTS } from './workspace.ts';

/** How often each kind of request comes. */
export const MIX = {
  read: 33,
  write: 17,
  locked: 14,
  idempotent: 12,
  keyed: 6,
  flow: 4,
  notify: 4,
  guarded: 3,
  expiring: 1,
  forbidden: 4,
  foreign: 2,
};
const SCRIPTS = { '': 98, refuse: 0.8, error: 0.4, drop: 0.4, stall: 0.4 };
/** What people do about an approval, all at once. */
const VERDICTS = [['approve'], ['approve'], ['deny'], ['approve', 'deny'], ['deny', 'approve'], ['approve', 'cancel']];
const ACCOUNTS = 64;
const REQUESTS_PER_HOT_ACCOUNT = 60;

/**
 * A seeded stream of requests. Tenants use the same ids, keys, sessions and accounts, so that any mix-up shows.
 * `ref` is what the backend sees of a request: its tenant and id, or its tenant and key.
 */
export function requestMaker(
  chance,
  { name = 'r', mix = MIX, overHttp = 0.1, sentTwice = 0.03, misbehaves = true } = {},
) {
  const counts = Object.fromEntries(TENANTS.map((tenant) => [tenant, 0]));
  return () => {
    const tenant = chance.pick(TENANTS);
    const count = counts[tenant]++;
    const id = `${name}${count}`;
    const kind = chance.weighted(mix);
    const key = kind === 'keyed' ? `${name}-key${count >> 6}` : undefined;
    const ref = `${tenant}:${key ?? id}`;
    const mayMisbehave = misbehaves && ['write', 'locked', 'idempotent', 'flow', 'guarded'].includes(kind);
    const script = (mayMisbehave && chance.weighted(SCRIPTS)) || undefined;
    const account = kind === 'locked' ? `${Math.floor(count / REQUESTS_PER_HOT_ACCOUNT) % ACCOUNTS}` : undefined;
    const tools = {
      keyed: 'write',
      notify: 'reach.notify',
      forbidden: chance.pick(['read', 'write', 'flow']),
      foreign: `only-${chance.pick(TENANTS.filter((other) => other !== tenant))}`,
    };
    return {
      tenant,
      id,
      kind,
      ref,
      script,
      agent: kind === 'forbidden' ? 'stranger' : 'helpdesk',
      via: chance.fraction() < overHttp ? 'http' : 'kafka',
      againInMs: chance.fraction() < sentTwice ? chance.pick([0, 20, 1000]) : undefined,
      verdicts: ['guarded', 'expiring'].includes(kind) ? chance.pick(VERDICTS) : undefined,
      call: {
        tool: tools[kind] ?? kind,
        arguments: kind === 'notify' ? { receiver: 'ana', title: ref } : { ref, account, script },
        idempotency_key: key,
        session: chance.fraction() < 0.05 ? `${name}-session${count >> 8}` : undefined,
      },
    };
  };
}
