import { Alert, Autocomplete, Button, Group } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import type { LabelledRoute, ToolDirectory, Trail } from '@reach/contracts';
import { useState } from 'react';
import useSWR from 'swr';
import { at, send, withQuery } from '../api.client.ts';
import { t } from '../language/language.ts';
import { Confirm, Form, useAction } from '../parts/action.tsx';
import { Panel } from '../parts/page.tsx';

export function Resolve({ trail: { agent, request_id } }: { trail: Trail }) {
  const choice = (status: string, label: string) => (
    <Confirm
      label={label}
      question={t('Resolve this write?')}
      consequence={t("The agent is told, and it can't be changed afterwards.")}
      noteLabel={t('How you know')}
      work={(note) => send('POST', '/v1/resolutions', { agent, request_id, status, note })}
    />
  );
  return (
    <Panel
      title={t('Did it happen?')}
      hint={t('The write was sent and its answer was lost. Look in the backend, then record what you found.')}
    >
      <Group gap="xs">
        {choice('succeeded', t('It happened'))}
        {choice('failed', t("It didn't happen"))}
      </Group>
    </Panel>
  );
}

export function MarkRoute({ trail: { agent, request_id: id } }: { trail: Trail }) {
  const [tool, setTool] = useState('');
  const [q] = useDebouncedValue(tool, 150);
  const { data } = useSWR<ToolDirectory>(withQuery('/v1/directory', { q, limit: '8' }), { keepPreviousData: true });
  const mark = useAction((right: string | null = tool.trim()) =>
    send<LabelledRoute>('POST', at`/v1/runs/${id}/route?agent=${agent}`, { tool: right }),
  );
  return (
    <Panel title={t('Wrong route?')} hint={t('Your answer becomes a test case for routing.')}>
      <Form action={mark}>
        <Autocomplete
          label={t('The right tool')}
          required
          data={data?.tools.map(({ name }) => name)}
          value={tool}
          onChange={setTool}
          maxLength={128}
        />
        <Group gap="xs">
          <Button type="submit" size="xs" loading={mark.busy}>
            {t('Mark as wrong')}
          </Button>
          <Button size="xs" variant="default" onClick={() => mark.run(null)}>
            {t('No tool fits')}
          </Button>
        </Group>
        {mark.answer && (
          <Alert color="teal" p="xs">
            {t('Recorded: {tool}', { tool: mark.answer.tools.join(', ') || t('No tool fits') })}
          </Alert>
        )}
      </Form>
    </Panel>
  );
}
