import type { SettingsOf } from '@reach/contracts';
import type { Channel } from './channel.ts';

/** A person's inbox lists the recorded sends to them, so recording this one is what delivers it. */
export const inbox: Channel<SettingsOf<'inbox'>> = {
  answers: () => 'directly',
  send: async () => ({ receipt: 'delivered' }),
};
