import { Identifier, Name, NOTIFY_SCOPE, OutboundUrl, Priority } from '@reach/contracts';
import { z } from 'zod';
import { builtInTool } from './manifest.ts';

export const MAX_TITLE_LENGTH = 200;
export const MAX_BODY_LENGTH = 20_000;

export const NotifyArguments = z.object({
  receiver: Identifier.describe("A person's user id, or a group"),
  title: z.string().regex(/\S/).max(MAX_TITLE_LENGTH),
  body: z.string().max(MAX_BODY_LENGTH).default('').describe('Plain text'),
  priority: Priority.default('p1').describe('p0 wakes people up; p1 waits for their morning; p2 may go in a digest'),
  channel: Name.optional().describe("Instead of the receiver's own channels"),
  dedup_key: Identifier.optional().describe('Messages with the same key within a few minutes are sent once'),
  callback_url: OutboundUrl.optional().describe('Gets a POST when the message is sent, read or fails'),
});

export const NOTIFY = builtInTool(
  'delivery',
  {
    name: 'reach.notify',
    category: 'write',
    auth_scopes: [NOTIFY_SCOPE],
    description: 'Use to send a message to a person or a group, on the channels that they chose. Returns once queued.',
  },
  NotifyArguments,
);

export const NOTIFY_TOOLS = [NOTIFY];
