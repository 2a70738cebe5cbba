import { Anchor, Badge, Box, Button, Divider, Grid, Group, Text, TextInput } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { SearchIcon } from '@primer/octicons-react';
import type { ToolDirectory, ToolSummary, TrailRound } from '@reach/contracts';
import { Fragment, useState } from 'react';
import useSWR from 'swr';
import { Link } from 'wouter';
import { at, send, withQuery } from '../api.client.ts';
import { Round } from '../calls/round.tsx';
import { t } from '../language/language.ts';
import { Form, useAction } from '../parts/action.tsx';
import { Page, Panel } from '../parts/page.tsx';
import { Empty, Loaded } from '../parts/states.tsx';
import { Status } from '../parts/values.tsx';
import { useViewer } from '../shell/session.ts';

const Entry = ({ tool: { name, description, category, risk, built_in: isBuiltIn } }: { tool: ToolSummary }) => (
  <Box>
    <Group gap="xs">
      <Anchor component={Link} href={at`/tools/${name}`} fw={600} mr="auto">
        {name}
      </Anchor>
      {isBuiltIn && <Badge color="gray">{t('Built in')}</Badge>}
      {risk !== 'low' && <Status of={risk} />}
      <Status of={category} />
    </Group>
    <Text c="dimmed" lineClamp={2}>
      {description}
    </Text>
  </Box>
);

function Directory() {
  const [words, setWords] = useState('');
  const [q] = useDebouncedValue(words, 150);
  const directory = useSWR<ToolDirectory, Error>(withQuery('/v1/directory', { q }), { keepPreviousData: true });
  return (
    <Panel title={t('Catalog')}>
      <TextInput
        type="search"
        aria-label={t('Filter by name or description')}
        placeholder={t('Filter by name or description')}
        leftSection={<SearchIcon />}
        maxLength={200}
        value={words}
        onChange={({ target }) => setWords(target.value)}
      />
      <Loaded from={directory}>
        {({ tools, total }) => (
          <>
            {tools.map((tool, index) => (
              <Fragment key={tool.name}>
                {index > 0 && <Divider />}
                <Entry tool={tool} />
              </Fragment>
            ))}
            {!total && (
              <Empty
                title={t('No tools found')}
                hint={t('Try other words. Only tools that your roles allow are listed.')}
              />
            )}
            {total > tools.length && (
              <Text c="dimmed">
                {t('Showing {shown} of {total}. Filter to find the others.', { shown: tools.length, total })}
              </Text>
            )}
          </>
        )}
      </Loaded>
    </Panel>
  );
}

function Routing() {
  const [text, setText] = useState('');
  const route = useAction(() => send<TrailRound>('POST', '/v1/routes/dry', { text }));
  if (useViewer().operator) {
    return (
      <Panel title={t('Route a sentence')}>
        <Text c="dimmed">
          {t('An operator calls no tools. Sign in as a person, through an agent that holds their scopes.')}
        </Text>
      </Panel>
    );
  }
  return (
    <Panel title={t('Route a sentence')} hint={t('See which tool would be chosen, and why. No tool is called.')}>
      <Form action={route}>
        <Group gap="xs" wrap="nowrap">
          <TextInput
            flex={1}
            required
            aria-label={t('Sentence')}
            placeholder={t('Where is order A-000017?')}
            value={text}
            onChange={({ target }) => setText(target.value)}
          />
          <Button type="submit" loading={route.busy}>
            {t('Route')}
          </Button>
        </Group>
      </Form>
      <div aria-live="polite">{route.answer && <Round round={route.answer} />}</div>
    </Panel>
  );
}

export const Tools = () => (
  <Page title={t('Tools')}>
    <Grid>
      <Grid.Col span={{ base: 12, md: 5 }} order={{ md: 2 }}>
        <Routing />
      </Grid.Col>
      <Grid.Col span={{ base: 12, md: 7 }}>
        <Directory />
      </Grid.Col>
    </Grid>
  </Page>
);
