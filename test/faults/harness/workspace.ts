import { httpBackend, readTool, takes, tenantFiles, writeTool } from '../../support/workspace.ts';

export const TENANTS = ['acme', 'globex', 'initech'];
export const TIMEOUT_MS = 4000;
export const STALL_MS = TIMEOUT_MS + 500;
export const LEASE_MS = TIMEOUT_MS + 10_000;

/** Each tenant's backend credential is its own name, so the backend sees whose was used. */
export const SECRETS = Object.fromEntries(TENANTS.map((tenant) => [`${tenant}/backend-token`, `key-of-${tenant}`]));

const step = (tool: string, name: string, after?: string[]) => ({
  tool,
  after,
  arguments: { ref: `args.ref + "/${name}"`, script: name === 'second' ? 'args.?script.orValue("")' : '""' },
});

const FLOW = {
  name: 'flow',
  version: '1.0.0',
  description: 'Use to look something up and then write twice.',
  category: 'write',
  auth_scopes: ['use'],
  input_schema: { type: 'object', properties: { ref: { type: 'string' }, script: { type: 'string' } } },
  steps: {
    look: step('read', 'look'),
    first: step('write', 'first', ['look']),
    second: step('write', 'second', ['first']),
  },
};

function filesOf(tenant: string, backendUrl: string, edition: number) {
  const at = (name, method = 'POST') => ({
    version: `1.${edition}.0`,
    http: { method, path: `/${name}/${tenant}/${edition}` },
  });
  return {
    ...tenantFiles({
      tenant,
      backends: {
        main: httpBackend(backendUrl, {
          auth: { type: 'bearer', token: { secret: 'backend-token' } },
          execution: { timeout_ms: TIMEOUT_MS },
          // What two shared cores can answer in time.
          concurrency: 64,
          queue: 8192,
          breaker: { open_ms: 500 },
        }),
      },
      tools: [
        readTool('read', at('read', 'GET')),
        writeTool('write', at('write')),
        writeTool('locked', {
          ...at('locked'),
          ...takes({ account: { type: 'string' }, ref: {}, script: {} }, ['account']),
          resource: 'account/{account}',
        }),
        writeTool('idempotent', { ...at('idempotent'), execution: { idempotent: true } }),
        writeTool('guarded', { ...at('guarded'), risk_level: 'high' }),
        writeTool('expiring', { ...at('expiring'), risk_level: 'high', approval: { expires: '1s' } }),
        writeTool(`only-${tenant}`, at('write')),
      ],
      roles: { user: { scopes: ['use', 'reach.notify'] }, supervisor: { scopes: ['reach.approve'] } },
      agents: {
        stranger: { roles: [], limits: { calls_per_minute: 1e9 } },
        console: { roles: ['supervisor'], require_user: true },
      },
    }),
    [`${tenant}/flows/flow.yaml`]: FLOW,
    [`${tenant}/channels.yaml`]: {
      channels: { hook: { type: 'webhook', url: `${backendUrl}/hook/${tenant}`, timeout_ms: TIMEOUT_MS } },
      people: { ana: { channels: ['hook'] }, boss: { roles: ['supervisor'] } },
      settings: { quiet_hours: false },
    },
  };
}

/** The tenants have the same agents and tools. Each edition moves every tool to another path. */
export const workspaceFiles = (backendUrl: string, edition = 0) =>
  Object.assign({}, ...TENANTS.map((tenant) => filesOf(tenant, backendUrl, edition)));
