import type { ChannelSettings } from '@reach/contracts';

export const outputOf = (settings?: ChannelSettings): string | undefined =>
  settings && 'output' in settings ? settings.output : undefined;

/** Such a channel feeds a system, which wants each message by itself and has no use for an approval's. */
export const feedsSystem = (settings?: ChannelSettings): boolean =>
  settings?.type === 'tool' || outputOf(settings) !== undefined;
