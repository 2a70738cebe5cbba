import type { Feature } from '@reach/service';
import { ChannelPostsController } from './channel-posts.controller.ts';
import { LinkPageController } from './link-page.controller.ts';
import { NotificationsController } from './notifications.controller.ts';

export const notifications: Feature = {
  controllers: [ChannelPostsController, LinkPageController, NotificationsController],
};
