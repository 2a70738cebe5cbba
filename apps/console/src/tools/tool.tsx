import { Grid, Stack, Text } from '@mantine/core';
import type { ToolDetails } from '@reach/contracts';
import useSWR from 'swr';
import { at } from '../api.client.ts';
import { t } from '../language/language.ts';
import { Page, Panel } from '../parts/page.tsx';
import { Loaded } from '../parts/states.tsx';
import { SwitchButton } from '../parts/switch.tsx';
import { Block, Facts, jsonText, Status } from '../parts/values.tsx';
import { Try } from './try.tsx';

const About = ({ tool }: { tool: ToolDetails }) => (
  <Panel title={t('Details')} aside={<SwitchButton kind="tool" name={tool.name} />}>
    <Text className="verbatim">{tool.description}</Text>
    <Facts
      of={[
        [t('Version'), tool.version],
        [t('Category'), <Status key="category" of={tool.category} />],
        [t('Risk'), <Status key="risk" of={tool.risk} />],
        [t('Scopes'), tool.scopes.join(', ') || undefined],
      ]}
    />
    <details>
      <Text component="summary">{t('Input schema')}</Text>
      <Block>{jsonText(tool.input_schema, 2)}</Block>
    </details>
  </Panel>
);

export function ToolPage({ id }: { id: string }) {
  const details = useSWR<ToolDetails, Error>(at`/v1/directory/${id}`);
  return (
    <Page title={details.data?.name ?? id} back={['/tools', t('Tools')]}>
      <Loaded from={details}>
        {(tool) => (
          <Grid>
            <Grid.Col span={{ base: 12, md: 7 }}>
              <Stack>
                <Try key={tool.version} tool={tool} />
              </Stack>
            </Grid.Col>
            <Grid.Col span={{ base: 12, md: 5 }}>
              <About tool={tool} />
            </Grid.Col>
          </Grid>
        )}
      </Loaded>
    </Page>
  );
}
