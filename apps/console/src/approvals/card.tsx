import { Button, Group, Paper, Stack, Text, TextInput, Title } from '@mantine/core';
import type { ShownApproval } from '@reach/contracts';
import { useState } from 'react';
import { at, send } from '../api.client.ts';
import { t } from '../language/language.ts';
import { useAction } from '../parts/action.tsx';
import { Failure } from '../parts/states.tsx';
import { Ago, Arguments, Facts, RequestLink, Status } from '../parts/values.tsx';

function Decision({ id }: { id: string }) {
  const [note, setNote] = useState('');
  const decide = useAction((decision: 'approve' | 'deny') =>
    send('POST', at`/v1/approvals/${id}`, { decision, note: note.trim() || undefined }),
  );
  return (
    <>
      <Group align="end">
        <TextInput
          flex="100 1 260px"
          aria-label={t('Note')}
          placeholder={t('Note (optional). The agent sees it if you deny.')}
          maxLength={1000}
          value={note}
          onChange={({ target }) => setNote(target.value)}
        />
        <Group grow flex="1 1 220px" gap="sm">
          <Button variant="default" disabled={decide.busy} onClick={() => decide.run('deny')}>
            {t('Deny')}
          </Button>
          <Button disabled={decide.busy} onClick={() => decide.run('approve')}>
            {t('Approve')}
          </Button>
        </Group>
      </Group>
      <Failure message={decide.failure} />
    </>
  );
}

export function Card({ approval }: { approval: ShownApproval }) {
  const { approval_id: id, state, tool, agent, user, request_id: requestId } = approval;
  const isOpen = state === 'pending';
  return (
    <Paper component="article" aria-label={tool} p="md">
      <Stack gap="sm">
        <div>
          <Group gap="xs">
            <Title order={2} size="h5">
              {tool}
            </Title>
            <Status of={approval.risk} />
            <Status of={state} />
          </Group>
          <Text c="dimmed">{approval.description}</Text>
        </div>
        <Arguments of={approval.arguments} />
        <Facts
          of={[
            [t('Why it waits'), approval.reason],
            [t('For'), user],
            [t('Agent'), agent],
            [t('Resource'), approval.resource],
            [t('Request'), <RequestLink key={id} id={requestId} agent={agent} />],
            [t('Received'), <Ago key={id} time={approval.requested_at} />],
            [t('Expires'), isOpen ? <Ago time={approval.expires_at} /> : undefined],
            [t('Decided by'), approval.decided_by],
            [t('Note'), approval.note],
          ]}
        />
        {isOpen &&
          (approval.can_decide ? <Decision id={id} /> : <Text c="dimmed">{t('Someone else must decide this.')}</Text>)}
      </Stack>
    </Paper>
  );
}
