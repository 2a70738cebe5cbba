import { Alert, Anchor, Button, Group, Stack, Text, TextInput } from '@mantine/core';
import { DownloadIcon } from '@primer/octicons-react';
import type { Change, DoctorFinding, DoctorReport, Plan } from '@reach/contracts';
import { useState } from 'react';
import { Link } from 'wouter';
import { stringify } from 'yaml';
import { at, send } from '../api.client.ts';
import { t, term } from '../language/language.ts';
import { Form, useAction } from '../parts/action.tsx';
import { Panel, Rows } from '../parts/page.tsx';
import { Failure } from '../parts/states.tsx';
import { Block, jsonText, Status } from '../parts/values.tsx';
import type { Draft } from './draft.rules.ts';

const MAX_TRIED = 50;

const yamlOf = (value: unknown) => stringify(value, { aliasDuplicateObjects: false });

function Download({ name, value }: { name: string; value: unknown }) {
  const save = () => {
    const href = URL.createObjectURL(new Blob([yamlOf(value)], { type: 'application/yaml' }));
    Object.assign(document.createElement('a'), { href, download: name }).click();
    URL.revokeObjectURL(href);
  };
  return (
    <Button variant="default" leftSection={<DownloadIcon />} onClick={save}>
      {t('Download {name}', { name })}
    </Button>
  );
}

function diffOf({ kind, name, fields }: Change, draft: Draft): string {
  if (fields) {
    const line = (sign: string, path: string, value: unknown) =>
      value === undefined ? [] : `${sign} ${path}: ${jsonText(value)}`;
    return fields
      .flatMap(({ path, before, after }) => [line('-', path, before), line('+', path, after)].flat())
      .join('\n');
  }
  const added = kind === 'tool' ? draft.tools.find((tool) => tool.name === name) : draft.backends[name];
  return added ? yamlOf(added).trimEnd().replaceAll(/^/gm, '+ ') : '';
}

const Finding = ({ status, detail }: DoctorFinding) => (
  <>
    <Status of={status} />
    <Text size="xs" c="dimmed" className="verbatim">
      {detail}
    </Text>
  </>
);

function Trial({ draft }: { draft: Draft }) {
  const trial = useAction(() =>
    send<DoctorReport>('POST', '/v1/catalog/trials', { ...draft, tools: draft.tools.slice(0, MAX_TRIED) }),
  );
  const rows = trial.answer?.tools.map(({ tool, access, connection, answer }) => ({
    key: tool,
    cells: [tool, ...[access, connection, answer].map((finding, index) => <Finding key={index} {...finding} />)],
  }));
  return (
    <Panel
      title={t('Test')}
      hint={t('Connects to the backend and calls each read once, for up to 50 tools. A write is never sent.')}
      aside={
        <Button size="xs" variant="light" loading={trial.busy} onClick={() => trial.run()}>
          {t('Run the test')}
        </Button>
      }
    >
      <Failure message={trial.failure} />
      {rows && <Rows head={[t('Tool'), t('Access'), t('Connection'), t('Answer')]} rows={rows} />}
    </Panel>
  );
}

interface Props {
  draft: Draft;
  plan: Plan;
  edit: () => void;
  restart: () => void;
}

export function Review({ draft, plan, edit, restart }: Props) {
  const [note, setNote] = useState('');
  // With `base`, what is published is what was shown, or nothing.
  const publish = useAction(() =>
    send<Plan>('POST', '/v1/catalog/additions', { ...draft, base: plan.base, note: note.trim() || undefined }),
  );
  const published = publish.answer?.published;
  if (published) {
    return (
      <Alert color="teal" title={t('Published as revision {number}', { number: published.number })}>
        <Text mb="xs">{t('Agents can use it within a second. A later reach apply keeps it.')}</Text>
        <Group>
          {draft.tools.slice(0, MAX_TRIED).map(({ name }) => (
            <Anchor key={name} component={Link} href={at`/tools/${name}`}>
              {name}
            </Anchor>
          ))}
        </Group>
        <Button size="xs" variant="default" mt="sm" onClick={restart}>
          {t('Add another')}
        </Button>
      </Alert>
    );
  }
  return (
    <>
      <Panel
        title={t('Changes')}
        aside={
          <Button size="xs" variant="default" onClick={edit}>
            {t('Edit')}
          </Button>
        }
      >
        {plan.findings.slice(0, 20).map(({ subject, message }, index) => (
          <Alert key={index} color="yellow" p="xs" role="note">
            {subject}: {message}
          </Alert>
        ))}
        {!plan.changes.length && <Text c="dimmed">{t('The catalog has all of this already.')}</Text>}
        {plan.changes.map((change) => (
          <details key={change.kind + change.name} open={plan.changes.length <= 4}>
            <Text component="summary" fw={500} mb={4}>
              {term(change.kind)} {change.name} <Status of={change.action} />
            </Text>
            <Stack gap="xs">
              <Failure message={change.breaking?.join('\n')} />
              <Block>
                {diffOf(change, draft)
                  .split(/^/m)
                  .map((line, index) => (
                    <span key={index} className={line.startsWith('-') ? 'line-out' : 'line-in'}>
                      {line}
                    </span>
                  ))}
              </Block>
            </Stack>
          </details>
        ))}
        {Boolean(plan.replay?.changed) && (
          <Alert color="yellow" p="xs" role="note">
            {t('Recent calls that would have been decided differently: {count}', { count: plan.replay?.changed ?? 0 })}
          </Alert>
        )}
      </Panel>
      <Trial draft={draft} />
      <Panel title={t('Publish')} hint={t('Or download the YAML, and add it to your workspace.')}>
        <Form action={publish}>
          <TextInput label={t('Note')} maxLength={500} value={note} onChange={({ target }) => setNote(target.value)} />
          <Group gap="xs">
            <Button type="submit" loading={publish.busy} disabled={!plan.changes.length}>
              {t('Publish')}
            </Button>
            <Download name="tools.yaml" value={draft.tools} />
            {Object.keys(draft.backends).length > 0 && <Download name="backends.yaml" value={draft.backends} />}
          </Group>
        </Form>
      </Panel>
    </>
  );
}
