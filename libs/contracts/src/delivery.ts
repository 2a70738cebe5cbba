import { z } from 'zod';
import { Problem, ReachError } from './errors.ts';
import { type Caller, question } from './internal.ts';
import { Priority } from './manifests/channels.ts';
import { Identifier, Name } from './names.ts';

export const NOTIFY_SCOPE = 'reach.notify';

/** From the least telling to the most. The highest that has come counts, whatever their order of arrival. */
export const RECEIPTS = ['queued', 'sent', 'failed', 'delivered', 'read', 'revoked', 'acted'] as const;
export const Receipt = z.enum(RECEIPTS);
export type Receipt = z.infer<typeof Receipt>;

const Time = z.iso.datetime();

const Delivery = z.object({
  person: z.string(),
  channel: z.string(),
  status: Receipt,
  receipts: z.partialRecord(Receipt, Time),
  failed_attempts: z.int(),
  broke_quiet_hours: z.boolean(),
  error: ReachError.optional(),
});

const common = {
  id: z.string(),
  priority: Priority,
  source: z.string().describe('reach.notify, reach.approval, reach.digest, or the name of a rule'),
  title: z.string(),
  body: z.string(),
  status: Receipt,
  created_at: Time,
  request: z.object({ agent: z.string(), request_id: z.string() }).optional(),
  approval_id: z.string().optional(),
  note: z.string().optional().describe('Why it was closed'),
};

export const Notification = z.object({
  ...common,
  receiver: z.string(),
  version: z.int().describe('Rises with each change, for ordering callbacks'),
  held_until: Time.optional(),
  digest_id: z.string().optional(),
  deliveries: z.array(Delivery).describe('Each channel and person that was tried'),
});
export type Notification = z.infer<typeof Notification>;

export const InboxItem = z.object({
  ...common,
  sent_at: Time,
  read: z.boolean(),
  broke_quiet_hours: z.boolean(),
  items: z.array(z.object({ id: z.string(), title: z.string() })).optional(),
});
export type InboxItem = z.infer<typeof InboxItem>;

export const InboxQuery = z.strictObject({
  unread: z.stringbool().default(false),
  limit: z.coerce.number().int().min(1).max(100).default(50),
  cursor: z
    .string()
    .regex(/^\d{1,16}\.[\w-]{22}$/, 'must be the `next` of the page before')
    .optional(),
});
export type InboxQuery = z.infer<typeof InboxQuery>;

export const InboxPage = z.object({ notifications: z.array(InboxItem), unread: z.int(), next: z.string().optional() });
export type InboxPage = z.infer<typeof InboxPage>;

export const ReceiptBody = z.strictObject({ status: z.enum(['read', 'acted']) });
export const ChannelReceiptBody = z.strictObject({ status: z.enum(['delivered', 'read', 'acted', 'failed']) });

export const NotificationsQuery = z.strictObject({ request_id: Identifier, agent: Name.optional() });
export const NotificationList = z.object({ notifications: z.array(Notification) });
export type NotificationList = z.infer<typeof NotificationList>;

export const RatesQuery = z.strictObject({ days: z.coerce.number().int().min(1).max(3650).default(7) });

const Share = z.number().nullable();
const RateRow = z.object({
  name: z.string(),
  tried: z.int(),
  sent: z.int(),
  failed: z.int(),
  delivered: z.int(),
  read: z.int(),
  acted: z.int(),
  delivery_rate: Share.describe('Of those tried, the share that was sent and not reported as failed'),
  read_rate: Share.describe('Of those sent'),
  action_rate: Share.describe('Of those sent'),
});
export type RateRow = z.infer<typeof RateRow>;

export const NotificationRates = z.object({
  days: z.int(),
  by_channel: z.array(RateRow),
  by_rule: z.array(RateRow),
  never_read: z
    .array(z.object({ rule: z.string(), agent: z.string().optional(), priority: Priority, sent: z.int() }))
    .describe('Candidates for a lower priority'),
});
export type NotificationRates = z.infer<typeof NotificationRates>;

/** Who asks, and whether they may see all of the tenant's notifications. */
export interface Viewer {
  caller: Caller;
  seesAll: boolean;
  isAdmin: boolean;
}

/** What a chat or SMS service posted to a channel's URL. Nothing in it has been verified. */
export interface ChannelPost {
  tenant: string;
  channel: string;
  ticket?: string;
  headers: Record<string, string>;
  body: string;
}

/** What a link shows to whoever holds it. */
export interface LinkedMessage {
  title: string;
  body: string;
  links: { text: string; url: string }[];
}

export const noSuchNotification = (): Problem => new Problem('not_found', 'You have no notification with this id.');
export const noSuchChannel = (): Problem => new Problem('not_found', 'There is no such channel that takes posts.');

const asked = <Data, Answer>(name: string) => question<Data, Answer>('delivery', name);

export const ReadInbox = asked<{ tenant: string; user: string } & InboxQuery, InboxPage>('read-inbox');
export const GiveReceipt = asked<{ tenant: string; user: string; id: string; status: 'read' | 'acted' }, InboxItem>(
  'give-receipt',
);
export const FindNotification = asked<Viewer & { id: string }, Notification>('find-notification');
export const RevokeNotification = asked<Viewer & { id: string }, Notification>('revoke-notification');
export const ListNotifications = asked<Viewer & { agent: string; requestId: string }, NotificationList>(
  'list-notifications',
);
export const CountRates = asked<{ tenant: string; days: number }, NotificationRates>('count-rates');
export const HearChannel = asked<ChannelPost, void>('hear-channel');
export const OpenLink = asked<{ ticket: string }, LinkedMessage>('open-link');
