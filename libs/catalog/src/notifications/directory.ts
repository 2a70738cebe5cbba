import { ChannelSettings, type Group, NEEDED_ADDRESS, type Recipient } from '@reach/contracts';
import { oncePer } from '@reach/runtime';
import type { Revision } from '../revision.ts';

/** Every tenant has this channel. */
export const INBOX = 'inbox';

/** A revision's channels.yaml, for looking names up. */
export const directoryOf = oncePer(({ definition: { channels: file } }: Revision) => ({
  channels: new Map(Object.entries({ [INBOX]: ChannelSettings.parse({ type: 'inbox' }), ...file.channels })),
  people: new Map(Object.entries(file.people)),
  groups: new Map(Object.entries(file.groups)),
  contacts: new Map(Object.entries<Recipient | Group>({ ...file.groups, ...file.people })),
  outputs: new Map(Object.entries(file.outputs)),
  settings: file.settings,
}));
export type Directory = ReturnType<typeof directoryOf>;

/** The address that the channel needs and the contact lacks, if there is one. */
export function missingAddress(contact: Partial<Recipient | Group>, { type }: ChannelSettings): string | undefined {
  const needed = NEEDED_ADDRESS[type];
  return needed && !contact[needed] ? needed : undefined;
}
