import { gzipSync } from 'node:zlib';
import { TENANTS } from './workspace.ts';

const INBOXES = ['router', 'permission', 'executor', 'memory', 'delivery', 'replies'];

/** Records that can't be served, on every topic that the product reads. None of their refs may reach the backend. */
export async function sendPoison({ reach, callers }, name: string) {
  for (const [index, tenant] of TENANTS.entries()) {
    const call = { tool: 'write', arguments: { ref: `${tenant}:${name}` } };
    const from = (signer) => callers.recordFor({ tenant: signer, agent: 'helpdesk', id: name, call });
    const sound = await from(tenant);
    await callers.produce(reach.topic('requests', tenant), [
      await from(TENANTS.at(index - 1)),
      { ...sound, headers: {} },
      { ...sound, headers: { authorization: `${sound.headers.authorization.slice(0, -8)}AAAAAAAA` } },
      { ...sound, value: sound.value.slice(0, -9) },
      { ...sound, value: sound.value.replace('"arguments":', `"pad":"${'x'.repeat(1_100_000)}","arguments":`) },
      { ...sound, value: '['.repeat(100_000) },
      { ...sound, value: gzipSync(sound.value) },
      { ...sound, value: null },
    ]);
  }
  const caller = { tenant: TENANTS[0], agent: 'helpdesk' };
  const data = { id: name, caller, tool: 'write', arguments: { ref: `${caller.tenant}:${name}` }, grant: {} };
  const unsealed = { value: JSON.stringify({ pattern: 'executor.execute-call', data }), headers: { seal: 'none' } };
  for (const inbox of INBOXES)
    await callers.produce(`${reach.prefix}-internal.${inbox}`, [unsealed, { value: '{' }, { value: null }]);
}
