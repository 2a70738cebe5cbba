import type { InboxPage, NotificationRates } from '@reach/contracts';
import { GatewayClient } from '../gateway.client.ts';
import type { ConnectionOptions } from '../options.ts';

export async function inbox(options: ConnectionOptions & { unread?: boolean }): Promise<void> {
  const gateway = await GatewayClient.connect(options);
  const page = await gateway.send<InboxPage>('GET', `/v1/inbox?unread=${options.unread ?? false}`);
  for (const { sent_at: sentAt, priority, status, title, body, note, items = [] } of page.notifications) {
    const lines = [...body.split('\n'), ...items.map((item) => `- ${item.title}`), note].filter(Boolean);
    console.log([`${sentAt}  ${priority}  ${status}  ${title}`, ...lines].join('\n    '));
  }
  console.log(`${page.unread} unread.`);
}

export async function rates(options: ConnectionOptions & { days: string }): Promise<void> {
  const gateway = await GatewayClient.asOperator(options);
  const path = `/v1/notifications/rates?days=${encodeURIComponent(options.days)}`;
  const { days, ...counts } = await gateway.send<NotificationRates>('GET', path);
  if (!counts.by_channel.length) return console.log(`Nothing was sent in the last ${days} days.`);
  const tables = {
    'By channel:': counts.by_channel,
    'By rule:': counts.by_rule,
    'Never read, so candidates for a lower priority:': counts.never_read,
  };
  for (const [heading, rows] of Object.entries(tables).filter(([, some]) => some.length)) {
    console.log(heading);
    console.table(rows);
  }
}
