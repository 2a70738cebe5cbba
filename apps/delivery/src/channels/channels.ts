import type { ChannelSettings, ChannelType, SettingsOf } from '@reach/contracts';
import { feedsSystem } from './abilities.ts';
import type { Channel } from './channel.ts';
import { dingtalk } from './dingtalk.client.ts';
import { feishu } from './feishu.client.ts';
import { inbox } from './inbox.ts';
import { slack } from './slack.client.ts';
import { smtp } from './smtp.client.ts';
import { tool } from './tool.ts';
import { twilio } from './twilio.client.ts';
import { webhook } from './webhook.client.ts';
import { wecom } from './wecom.client.ts';

const CHANNELS: { [Type in ChannelType]: Channel<SettingsOf<Type>> } = {
  dingtalk,
  feishu,
  inbox,
  slack,
  smtp,
  tool,
  twilio,
  webhook,
  wecom,
};

export const channelFor = ({ type }: ChannelSettings): Channel => CHANNELS[type] as Channel;

export function canAnswer(settings: ChannelSettings, hasLinks: boolean): boolean {
  const way = feedsSystem(settings) ? undefined : channelFor(settings).answers?.(settings);
  return way === 'directly' || (way === 'by link' && hasLinks);
}
