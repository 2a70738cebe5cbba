import { z } from 'zod';
import { SECOND_MS } from '../limits.ts';
import { Name, ToolName } from '../names.ts';
import { Milliseconds, Rate, SecretRef } from './common.ts';

export const OutboundUrl = z
  .url({ protocol: /^https?$/, error: 'must be an http or https URL', abort: true })
  .max(2000)
  .refine((text) => !new URL(text).username && !new URL(text).password, 'must have no credentials');

const baseUrl = (live: string) => OutboundUrl.default(live).describe("The service's address, without a path");

const output = Name.optional().describe('An entry of `outputs`, which shapes what is sent');

const channel = <Type extends string, Fields extends z.ZodRawShape>(type: Type, fields: Fields) =>
  z.strictObject({
    type: z.literal(type),
    rate_limit: Rate.optional().describe("By default, within the service's own limit"),
    timeout_ms: Milliseconds.max(30 * SECOND_MS).default(8 * SECOND_MS),
    ...fields,
  });

const groupBot = (live: string) => ({
  base_url: baseUrl(live),
  token: SecretRef.describe("The secret part of the bot's webhook URL"),
});

export const ChannelSettings = z.discriminatedUnion('type', [
  channel('inbox', {}),
  channel('webhook', {
    url: OutboundUrl,
    secret: SecretRef.optional().describe('A Standard Webhooks secret: whsec_ and base64'),
    revocations: z.boolean().default(false).describe('Also post when a message that was sent is revoked'),
    output,
  }),
  channel('smtp', {
    host: z.string().min(1),
    port: z.int().min(1).max(65_535).default(587),
    tls: z.enum(['starttls', 'implicit', 'none']).optional().describe('By default implicit on port 465, else starttls'),
    from: z.string().regex(/^[^\p{Cc}]+@[^\p{Cc}]+$/u, 'must be a mail address, with or without a name'),
    username: z.string().min(1).optional(),
    password: SecretRef.optional(),
    output,
  }),
  channel('slack', {
    base_url: baseUrl('https://slack.com'),
    token: SecretRef.describe('A bot token with chat:write'),
    signing_secret: SecretRef.optional().describe('Turns on buttons'),
  }),
  channel('feishu', { ...groupBot('https://open.feishu.cn'), signing_secret: SecretRef.optional() }),
  channel('dingtalk', { ...groupBot('https://oapi.dingtalk.com'), signing_secret: SecretRef.optional() }),
  channel('wecom', groupBot('https://qyapi.weixin.qq.com')),
  channel('twilio', {
    base_url: baseUrl('https://api.twilio.com'),
    account_sid: z.string().regex(/^AC[0-9a-fA-F]{32}$/, 'must be AC and 32 hexadecimal digits'),
    auth_token: SecretRef,
    from: z.string('must be text; put a number in quotes').min(1),
  }),
  channel('tool', { tool: ToolName, agent: Name.describe('The agent that makes the call'), output }),
]);
export type ChannelSettings = z.infer<typeof ChannelSettings>;
export type ChannelType = ChannelSettings['type'];
export type SettingsOf<Type extends ChannelType> = Extract<ChannelSettings, { type: Type }>;

const PHONE_RULE = 'must be a number in quotes, with its country code and no spaces, such as "+14155550100"';
const chatId = (what: string) => z.string('must be text; put a number in quotes').min(1).max(200).describe(what);

/** Where channels find a person or a group. */
export const addresses = {
  email: z.email({ pattern: z.regexes.html5Email, error: 'must be one mail address' }).optional(),
  phone: z
    .string(PHONE_RULE)
    .regex(/^\+[1-9]\d{5,14}$/, PHONE_RULE)
    .optional(),
  slack: chatId("A member's id, or a conversation's").optional(),
  feishu: chatId('An Open ID, to mention').optional(),
  dingtalk: chatId('A user id, to mention').optional(),
  wecom: chatId('A user id, to mention').optional(),
};

/** The address without which a type of channel can't reach anybody. */
export const NEEDED_ADDRESS: Partial<Record<ChannelType, keyof typeof addresses>> = {
  smtp: 'email',
  slack: 'slack',
  twilio: 'phone',
};
