import { Button, NativeSelect, Paper, SimpleGrid, Tabs, Text, TextInput } from '@mantine/core';
import type { AuditPage, AuditRecord, Result, RunSummary } from '@reach/contracts';
import type { SubmitEvent } from 'react';
import { useLocation, useSearchParams } from 'wouter';
import { at, withQuery } from '../api.client.ts';
import { formatMs, formatTime, t, term } from '../language/language.ts';
import { Page, Rows } from '../parts/page.tsx';
import { Paged } from '../parts/paged.tsx';
import { Empty } from '../parts/states.tsx';
import { RequestLink, Status } from '../parts/values.tsx';
import { useViewer } from '../shell/session.ts';

const STATUSES = ['succeeded', 'rejected', 'failed', 'unknown', 'cancelled'];
const FILTERS = ['tool', 'agent', 'user', 'resource', 'status', 'until'] as const;

type Listed = Pick<AuditRecord, 'time' | 'agent' | 'user' | 'status' | 'request_id'>;

const rowOf = ({ time, agent, user, status = '', request_id: id = '' }: Listed, what = id, ...more: string[]) => ({
  key: `${agent}/${id}`,
  cells: [
    <RequestLink key="what" id={id} agent={agent}>
      {what}
    </RequestLink>,
    <Status key="status" of={status} />,
    agent,
    user,
    ...more,
    <Text key="time" c="dimmed">
      {formatTime(time)}
    </Text>,
  ],
});

const headOf = (first: string, ...more: string[]) => [first, t('Status'), t('Agent'), t('User'), ...more, t('Time')];

function Search() {
  const [params] = useSearchParams();
  const [, navigate] = useLocation();
  const given = Object.fromEntries(FILTERS.map((name) => [name, params.get(name) ?? undefined]));
  const search = (event: SubmitEvent<HTMLFormElement>) => {
    event.preventDefault();
    const { id, ...filters } = Object.fromEntries(
      [...new FormData(event.currentTarget)].map(([name, value]) => [name, (value as string).trim()]),
    );
    navigate(id ? withQuery(at`/calls/${id}`, { agent: filters.agent }) : withQuery('/calls', filters));
  };
  const field = (name: string, label: string) => ({ name, label, size: 'xs', defaultValue: given[name] });
  // The field holds a local time, and the API takes one with a zone.
  const until = given.until && Date.parse(given.until) ? new Date(given.until).toISOString() : undefined;
  return (
    <>
      <form key={params.toString()} role="search" onSubmit={search}>
        <SimpleGrid cols={{ base: 2, md: 4 }} spacing="sm" verticalSpacing="xs" mb="md">
          <TextInput {...field('tool', t('Tool'))} />
          <TextInput {...field('agent', t('Agent'))} />
          <TextInput {...field('user', t('User'))} />
          <TextInput {...field('resource', t('Resource'))} />
          <NativeSelect
            {...field('status', t('Status'))}
            data={[{ value: '', label: t('All') }, ...STATUSES.map((value) => ({ value, label: term(value) }))]}
          />
          <TextInput {...field('until', t('Before'))} type="datetime-local" />
          <TextInput {...field('id', t('Request id'))} />
          <Button type="submit" size="xs" mt="auto">
            {t('Search')}
          </Button>
        </SimpleGrid>
      </form>
      <Paged
        path="/v1/audit"
        query={{ ...given, until, kind: 'call' }}
        rowsOf={(page: AuditPage) => page.records}
        empty={
          <Empty
            title={t('No calls found')}
            hint={t('Filters match whole values. A call is listed once it has ended.')}
          />
        }
      >
        {(records) => (
          <Rows
            head={headOf(t('Tool'), t('Resource'), t('Took'))}
            rows={records.map((one) =>
              rowOf(
                one,
                one.tool,
                one.resource ?? '',
                one.received_at ? formatMs(Date.parse(one.time) - Date.parse(one.received_at)) : '',
              ),
            )}
          />
        )}
      </Paged>
    </>
  );
}

const Runs = () => (
  <Paged
    path="/v1/runs"
    rowsOf={(page: { runs: RunSummary[]; next?: string }) => page.runs}
    empty={
      <Empty
        title={t('No asks or flows yet')}
        hint={t('Sentences that agents send, and how each was routed, will appear here.')}
      />
    }
  >
    {(runs) => (
      <Rows
        head={headOf(t('Request'), t('Tool'))}
        rows={runs.map((run) => rowOf(run, run.text ?? run.tool, run.tool ?? ''))}
      />
    )}
  </Paged>
);

type Unresolved = Result & { since: string; resource: string | null };

const UnresolvedWrites = () => (
  <Paged
    path="/v1/unresolved"
    rowsOf={(page: { unresolved: Unresolved[]; next?: string }) => page.unresolved}
    empty={<Empty title={t('Nothing to resolve')} hint={t('The outcome of every write is known.')} />}
  >
    {(writes) => (
      <Rows
        head={headOf(t('Tool'), t('Resource'))}
        rows={writes.map((one) => rowOf({ ...one, time: one.since }, one.tool, one.resource ?? ''))}
      />
    )}
  </Paged>
);

export function Calls() {
  const { can } = useViewer();
  const [params, setParams] = useSearchParams();
  return (
    <Page title={t('Calls')} hint={t('Find a request, and see each step that it took.')}>
      <Paper p="md" pt="xs">
        <Tabs
          value={params.get('view') ?? 'calls'}
          onChange={(view) => setParams({ view: view ?? 'calls' })}
          keepMounted={false}
        >
          <Tabs.List mb="md">
            <Tabs.Tab value="calls">{t('Calls')}</Tabs.Tab>
            <Tabs.Tab value="runs">{t('Asks and flows')}</Tabs.Tab>
            {can.admin && <Tabs.Tab value="unresolved">{t('Unresolved')}</Tabs.Tab>}
          </Tabs.List>
          <Tabs.Panel value="calls">
            <Search />
          </Tabs.Panel>
          <Tabs.Panel value="runs">
            <Runs />
          </Tabs.Panel>
          <Tabs.Panel value="unresolved">
            <UnresolvedWrites />
          </Tabs.Panel>
        </Tabs>
      </Paper>
    </Page>
  );
}
