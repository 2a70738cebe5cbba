import { Badge, Button, Group, List, Paper, SegmentedControl, Stack, Text, Title } from '@mantine/core';
import type { InboxItem, InboxPage } from '@reach/contracts';
import { useState } from 'react';
import { Link } from 'wouter';
import { at, send } from '../api.client.ts';
import { t } from '../language/language.ts';
import { useAction } from '../parts/action.tsx';
import { Page } from '../parts/page.tsx';
import { Paged } from '../parts/paged.tsx';
import { Empty, Failure } from '../parts/states.tsx';
import { Ago, ReceiptStatus } from '../parts/values.tsx';

function Message({ item }: { item: InboxItem }) {
  const { id, title, body, read, priority, approval_id: approvalId } = item;
  const receipt = useAction((status: 'read' | 'acted') =>
    send('POST', at`/v1/notifications/${id}/receipts`, { status }),
  );
  const isClosed = item.status === 'acted' || item.status === 'revoked';
  return (
    <Paper component="article" aria-label={title} p="md">
      <Stack gap="xs">
        <Group gap="xs">
          <Title order={2} size="h5" fw={read ? 450 : 650}>
            {title}
          </Title>
          <Badge color={priority === 'p0' ? 'red' : 'gray'}>{priority.toUpperCase()}</Badge>
          {!read && <Badge>{t('Unread')}</Badge>}
          {(read || isClosed) && <ReceiptStatus of={isClosed ? item.status : 'read'} />}
          <Text c="dimmed" size="xs" ml="auto">
            <Ago time={item.sent_at} />
          </Text>
        </Group>
        {body && <Text className="verbatim">{body}</Text>}
        {item.items && (
          <List size="sm">
            {item.items.map((one) => (
              <List.Item key={one.id}>{one.title}</List.Item>
            ))}
          </List>
        )}
        {item.note && <Text c="dimmed">{item.note}</Text>}
        <Group gap="xs">
          {approvalId && (
            <Button
              component={Link}
              href={at`/approvals/${approvalId}`}
              size="xs"
              variant="light"
              onClick={() => read || receipt.run('read')}
            >
              {t('Open the approval')}
            </Button>
          )}
          {!read && (
            <Button size="xs" variant="default" disabled={receipt.busy} onClick={() => receipt.run('read')}>
              {t('Mark as read')}
            </Button>
          )}
          {!approvalId && !isClosed && (
            <Button size="xs" variant="default" disabled={receipt.busy} onClick={() => receipt.run('acted')}>
              {t('Mark as done')}
            </Button>
          )}
        </Group>
        <Failure message={receipt.failure} />
      </Stack>
    </Paper>
  );
}

export function Inbox() {
  const [unread, setUnread] = useState('false');
  const views = [
    { value: 'false', label: t('All') },
    { value: 'true', label: t('Unread') },
  ];
  return (
    <Page
      narrow
      title={t('Inbox')}
      hint={t('The sender can see what you have marked as read.')}
      aside={<SegmentedControl data={views} value={unread} onChange={setUnread} />}
    >
      <Paged
        path="/v1/inbox"
        query={{ unread }}
        rowsOf={(page: InboxPage) => page.notifications}
        refreshMs={10_000}
        empty={<Empty title={t('No messages')} hint={t('Notifications from agents and rules will appear here.')} />}
      >
        {(items) => items.map((item) => <Message key={item.id} item={item} />)}
      </Paged>
    </Page>
  );
}
