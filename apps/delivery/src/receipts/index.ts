import type { Feature } from '@reach/service';
import { ChannelPostsHandler } from './channel-posts.handler.ts';
import { InboxHandler } from './inbox.handler.ts';
import { InboxStore } from './inbox.store.ts';

export const receipts: Feature = { controllers: [ChannelPostsHandler, InboxHandler], providers: [InboxStore] };
