import { Box, Button, Group, MultiSelect, SegmentedControl, Text } from '@mantine/core';
import { useSetState } from '@mantine/hooks';
import type { Catalogued, Plan } from '@reach/contracts';
import { useState } from 'react';
import useSWR from 'swr';
import { send } from '../api.client.ts';
import { t } from '../language/language.ts';
import { Confirm, Form, useAction } from '../parts/action.tsx';
import { Page, Panel } from '../parts/page.tsx';
import { Loaded } from '../parts/states.tsx';
import { readOrExplain } from '../tools/try.tsx';
import { BackendFields } from './backend-fields.tsx';
import {
  type BackendForm,
  backendOf,
  type Draft,
  type Manifest,
  manifestOf,
  scopesIn,
  type ToolForm,
} from './draft.rules.ts';
import { ImportFields } from './import-fields.tsx';
import { Review } from './review.tsx';
import { ToolFields } from './tool-fields.tsx';

const NEW_BACKEND: BackendForm = { name: '', url: '', auth: 'none', header: 'x-api-key', secret: '' };
const NEW_TOOL: ToolForm = {
  name: '',
  version: '1.0.0',
  description: '',
  method: 'GET',
  path: '',
  effect: 'read',
  scopes: [],
  parameters: [],
};

async function planFor(draft: Draft): Promise<Plan> {
  if (!draft.tools.length) throw new Error(t('Select at least one operation.'));
  if (!scopesIn(draft.tools).length) throw new Error(t('Name a scope. Without one, every agent could use the tool.'));
  const plan = await send<Plan>('POST', '/v1/catalog/additions', { ...draft, dry_run: true });
  const errors = plan.findings.filter(({ severity }) => severity === 'error').slice(0, 20);
  if (errors.length) throw new Error(errors.map(({ subject, message }) => `${subject}: ${message}`).join('\n'));
  return plan;
}

const Added = ({ tools }: { tools: string[] }) => (
  <Panel title={t('Added here')} hint={t('reach apply keeps these, unless it is run with --prune.')}>
    {tools.map((name) => (
      <Group key={name} justify="space-between" role="group" aria-label={name}>
        <Text fw={500}>{name}</Text>
        <Confirm
          label={t('Remove')}
          question={t('Remove {name}?', { name })}
          consequence={t('Agents lose it within a second. Its backend and its scopes stay.')}
          noteLabel={t('Reason')}
          work={(note) =>
            send('POST', '/v1/catalog/additions', { remove: { tools: [name] }, note: note?.replaceAll(/\s+/g, ' ') })
          }
        />
      </Group>
    ))}
  </Panel>
);

function Editor({ catalog: { definition, added }, restart }: { catalog: Catalogued; restart: () => void }) {
  const [source, setSource] = useState('form');
  const [backend, changeBackend] = useSetState(NEW_BACKEND);
  const [tool, changeTool] = useSetState(NEW_TOOL);
  const [imported, setImported] = useState<Manifest[]>([]);
  const [roles, setRoles] = useState<string[]>([]);
  const [reviewed, setReviewed] = useState<{ draft: Draft; plan: Plan }>();
  const known = Object.keys(definition.backends);

  const review = useAction(async () => {
    const { name } = backend;
    const tools =
      source === 'form'
        ? [readOrExplain(() => manifestOf(tool, name))]
        : imported.map((one) => ({ ...one, backend: name }));
    const backends = known.includes(name) ? {} : { [name]: backendOf(backend) };
    const draft = { tools, backends, grants: Object.fromEntries(roles.map((role) => [role, scopesIn(tools)])) };
    setReviewed({ draft, plan: await planFor(draft) });
    scrollTo(0, 0);
  });
  const sources = [
    { value: 'form', label: t('From a form') },
    { value: 'openapi', label: t('From an OpenAPI file') },
  ];
  const chooseSource = (next: string) => {
    setSource(next);
    setImported([]);
  };
  return (
    <>
      {reviewed && <Review {...reviewed} restart={restart} edit={() => setReviewed(undefined)} />}
      <Box hidden={Boolean(reviewed)}>
        <Form action={review}>
          <SegmentedControl data={sources} value={source} onChange={chooseSource} />
          <BackendFields form={backend} change={changeBackend} known={known} />
          {source === 'form' ? (
            <ToolFields form={tool} change={changeTool} />
          ) : (
            <ImportFields
              backend={backend.name}
              chosen={imported}
              choose={setImported}
              onServer={(url) => changeBackend((now) => ({ url: now.url || url }))}
            />
          )}
          <Panel title={t('Access')} hint={t('An agent and its user must both hold the scopes.')}>
            <MultiSelect
              label={t('Give the scopes to these roles')}
              searchable
              hidePickedOptions
              data={Object.keys(definition.settings.roles)}
              value={roles}
              onChange={setRoles}
            />
          </Panel>
          <Group>
            <Button type="submit" loading={review.busy}>
              {t('Review')}
            </Button>
          </Group>
        </Form>
      </Box>
      {!reviewed && added.tools.length > 0 && <Added tools={added.tools} />}
    </>
  );
}

export function AddTool() {
  const [round, setRound] = useState(0);
  const catalog = useSWR<Catalogued, Error>('/v1/catalog', { revalidateOnFocus: false });
  return (
    <Page narrow title={t('Add a tool')} hint={t('Describe it, see what changes, test it and publish.')}>
      <Loaded from={catalog}>
        {(loaded) => <Editor key={round} restart={() => setRound(round + 1)} catalog={loaded} />}
      </Loaded>
    </Page>
  );
}
