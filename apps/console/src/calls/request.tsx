import { Anchor, Code, Grid, Group, Stack, Text, Timeline } from '@mantine/core';
import { LinkExternalIcon } from '@primer/octicons-react';
import type { NotificationList, Trail } from '@reach/contracts';
import useSWR from 'swr';
import { useSearchParams } from 'wouter';
import { at, withQuery } from '../api.client.ts';
import { formatTime, t } from '../language/language.ts';
import { Page, Panel } from '../parts/page.tsx';
import { Failure, Loaded } from '../parts/states.tsx';
import { Facts, RequestLink, Status, toneOf } from '../parts/values.tsx';
import { useViewer } from '../shell/session.ts';
import { MarkRoute, Resolve } from './corrections.tsx';
import { isOpen, momentsOf } from './moments.tsx';

function TraceLink({ id }: { id: string }) {
  const { trace_url: template } = useViewer();
  if (!template) return <Code>{id}</Code>;
  return (
    <Anchor href={template.replaceAll('{trace_id}', encodeURIComponent(id))} target="_blank" rel="noreferrer">
      {t('Open the trace')} <LinkExternalIcon size={12} />
    </Anchor>
  );
}

function Story({ trail }: { trail: Trail }) {
  const { request_id, agent } = trail;
  const told = useSWR<NotificationList, Error>(withQuery('/v1/notifications', { request_id, agent }));
  const moments = momentsOf(trail, told.data?.notifications ?? []);
  return (
    <Panel title={t('Timeline')}>
      <Timeline active={moments.length} bulletSize={12} lineWidth={2} color="gray.4" mt="xs">
        {moments.map(({ title, time, status, body }, index) => (
          <Timeline.Item key={index} color={status && toneOf(status)}>
            <Group gap="xs" mb={6} pos="relative" top={-4}>
              <Text component="h3" fw={600}>
                {title}
              </Text>
              {status && <Status of={status} />}
              <Text size="xs" c="dimmed" ml="auto">
                {time && formatTime(time)}
              </Text>
            </Group>
            {body}
          </Timeline.Item>
        ))}
      </Timeline>
      <Failure message={told.error?.message} retry={told.mutate} />
    </Panel>
  );
}

const awaitsResolution = ({ status, call, records }: Trail) =>
  status === 'unknown' && call !== undefined && !call.replayed && !records.some(({ kind }) => kind === 'resolution');

function Details({ trail }: { trail: Trail }) {
  const { can } = useViewer();
  const { request_id: id, agent, call, run } = trail;
  const { user, session, trace_id: traceId } = call ?? run ?? {};
  return (
    <Stack>
      {can.admin && awaitsResolution(trail) && <Resolve trail={trail} />}
      <Panel title={t('Details')}>
        <Facts
          of={[
            [t('Request id'), id],
            [t('Agent'), agent],
            [t('User'), user],
            [t('Session'), session],
            [t('Resource'), call?.resource],
            [t('Step of'), call?.parent_id && <RequestLink id={call.parent_id} agent={agent} />],
            [t('Trace'), traceId && <TraceLink id={traceId} />],
          ]}
        />
      </Panel>
      {run?.kind === 'ask' && <MarkRoute trail={trail} />}
    </Stack>
  );
}

export function RequestPage({ id }: { id: string }) {
  const [params] = useSearchParams();
  const trail = useSWR<Trail, Error>(
    withQuery(at`/v1/audit/requests/${id}`, { agent: params.get('agent') ?? undefined }),
    {
      refreshInterval,
    },
  );
  const { call, run, status } = trail.data ?? {};
  return (
    <Page
      title={call?.tool ?? run?.text ?? run?.tool ?? t('Request')}
      back={['/calls', t('Calls')]}
      aside={status && <Status of={status} />}
    >
      <Loaded from={trail}>
        {(loaded) => (
          <Grid>
            <Grid.Col span={{ base: 12, md: 8 }}>
              <Story trail={loaded} />
            </Grid.Col>
            <Grid.Col span={{ base: 12, md: 4 }}>
              <Details trail={loaded} />
            </Grid.Col>
          </Grid>
        )}
      </Loaded>
    </Page>
  );
}

function refreshInterval(trail?: Trail): number {
  return trail && (isOpen(trail.status) || awaitsResolution(trail)) ? 2000 : 0;
}
