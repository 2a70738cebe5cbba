import {
  ChannelReceiptBody,
  InboxItem,
  InboxPage,
  InboxQuery,
  Notification,
  NotificationList,
  NotificationRates,
  NotificationsQuery,
  RatesQuery,
  ReceiptBody,
} from '@reach/contracts';
import type { Route, Routes } from '../route.ts';

const channelPost: Route = {
  summary: "Take a webhook's receipt, or what Slack or Twilio posts in its own signed format",
  scope: false,
  body: ChannelReceiptBody,
  answer: '*/*',
};

export const notifications: Routes = {
  'GET /v1/inbox': { summary: "List the user's notifications", query: InboxQuery, answer: InboxPage },
  'POST /v1/notifications/{id}/receipts': {
    summary: 'Mark one as read or acted on',
    body: ReceiptBody,
    answer: InboxItem,
  },
  'GET /v1/notifications': {
    summary: "List a request's notifications",
    query: NotificationsQuery,
    answer: NotificationList,
  },
  'GET /v1/notifications/rates': {
    summary: 'See how many are delivered, read and acted on; needs reach.audit or reach.admin',
    query: RatesQuery,
    answer: NotificationRates,
  },
  'GET /v1/notifications/{id}': { summary: 'See a notification and its deliveries', answer: Notification },
  'DELETE /v1/notifications/{id}': { summary: 'Revoke a notification', answer: Notification },
  'POST /v1/channels/{tenant}/{channel}': channelPost,
  'POST /v1/channels/{tenant}/{channel}/{ticket}': channelPost,
  'GET /n/{ticket}': { summary: 'Show a message to whoever holds its link', scope: false, answer: 'text/html' },
};
