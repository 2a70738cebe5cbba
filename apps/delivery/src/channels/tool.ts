import { digest, type SettingsOf } from '@reach/contracts';
import type { Channel } from './channel.ts';

/** The request's id. It names the attempt, so one that is repeated after a crash meets its own ledger row. */
const callId = (sendId: string, failedAttempts: number) => `${sendId}.${failedAttempts}`;

export function parseCallId(id: string): { messageId: string; stop: number; failedAttempts: number } {
  const [, messageId = '', stop, failedAttempts] = /^(.*)_(\d+)\.(\d+)$/.exec(id) ?? [];
  return { messageId, stop: Number(stop), failedAttempts: Number(failedAttempts) };
}

/** A call like any other, so it is checked, limited, recorded and made at most once. */
export const tool: Channel<SettingsOf<'tool'>> = {
  async send(message, settings, { callTool, traceparent }) {
    const id = callId(message.sendId, message.failedAttempts);
    await callTool({
      id,
      fingerprint: digest(id),
      caller: { tenant: message.tenant, agent: settings.agent },
      tool: settings.tool,
      arguments: message.payload ?? { title: message.title, body: message.body },
      origin: {
        via: 'service',
        parent: { service: 'delivery', id: message.id },
        receivedAt: Date.now(),
        traceparent,
        watchers: [],
      },
    });
    return { receipt: 'queued' };
  },
};
