import { Button, Checkbox, FileInput, Group, ScrollArea, Stack, Text, TextInput } from '@mantine/core';
import type { ImportResult } from '@reach/contracts';
import { useState } from 'react';
import { send } from '../api.client.ts';
import { t } from '../language/language.ts';
import { useAction } from '../parts/action.tsx';
import { Panel } from '../parts/page.tsx';
import { Failure, Loading } from '../parts/states.tsx';
import { Status } from '../parts/values.tsx';
import type { Manifest } from './draft.rules.ts';

const MAX_FILE_BYTES = 50 * 2 ** 20;
const MAX_SHOWN = 200;

interface Props {
  backend: string;
  chosen: Manifest[];
  choose: (tools: Manifest[]) => void;
  onServer: (url: string) => void;
}

export function ImportFields({ backend, chosen, choose, onServer }: Props) {
  const [words, setWords] = useState('');
  const read = useAction(async (file: File) => {
    choose([]);
    if (file.size > MAX_FILE_BYTES) throw new Error(t('The file is larger than 50 MiB.'));
    const body = { backend, name: file.name, document: await file.text() };
    const imported = await send<ImportResult<Manifest>>('POST', '/v1/catalog/imports/openapi', body);
    if (imported.server) onServer(imported.server);
    return imported;
  });
  const { tools = [], skipped = [], notes = [] } = read.answer ?? {};
  const remarks = [
    ...skipped.map(({ operation, reason }) => `${operation}: ${reason}`),
    ...notes.map(({ operation, message }) => `${operation}: ${message}`),
  ];
  const found = tools.filter(({ name, description }) =>
    `${name} ${description}`.toLowerCase().includes(words.toLowerCase()),
  );
  const picked = new Set(chosen);
  return (
    <Panel title={t('OpenAPI file')} hint={t('Swagger 2.0 or OpenAPI 3, as JSON or YAML. Name the backend first.')}>
      <FileInput
        aria-label={t('OpenAPI file')}
        placeholder={t('Choose a file')}
        accept=".json,.yaml,.yml"
        disabled={!backend}
        onChange={(file) => file && read.run(file)}
      />
      {read.busy && <Loading />}
      <Failure message={read.failure} />
      {read.answer && (
        <Group gap="xs">
          <TextInput
            flex={1}
            size="xs"
            aria-label={t('Filter by name or description')}
            placeholder={t('Filter by name or description')}
            value={words}
            onChange={({ target }) => setWords(target.value)}
          />
          <Button size="xs" variant="default" onClick={() => choose([...new Set([...chosen, ...found])])}>
            {t('Select all')}
          </Button>
          <Text c="dimmed">{t('{chosen} of {total} selected', { chosen: chosen.length, total: tools.length })}</Text>
        </Group>
      )}
      <ScrollArea.Autosize mah={380} type="auto">
        <Stack gap="sm">
          {found.slice(0, MAX_SHOWN).map((tool) => (
            <Group key={tool.name} justify="space-between" align="start" wrap="nowrap" pr="md">
              <Checkbox
                label={tool.name}
                description={tool.description.slice(0, 200)}
                checked={picked.has(tool)}
                onChange={({ target }) =>
                  choose(target.checked ? [...chosen, tool] : chosen.filter((one) => one !== tool))
                }
              />
              <Status of={tool.category} />
            </Group>
          ))}
        </Stack>
      </ScrollArea.Autosize>
      {found.length > MAX_SHOWN && (
        <Text c="dimmed">
          {t('Showing {shown} of {total}. Filter to find the others.', { shown: MAX_SHOWN, total: found.length })}
        </Text>
      )}
      {remarks.length > 0 && (
        <details>
          <Text component="summary">{t('Skipped or changed: {count}', { count: remarks.length })}</Text>
          <Text size="xs" className="verbatim">
            {remarks.join('\n')}
          </Text>
        </details>
      )}
    </Panel>
  );
}
