import { ActionIcon, Button, Checkbox, Grid, Group, NativeSelect, TagsInput, Textarea, TextInput } from '@mantine/core';
import { PlusIcon, TrashIcon } from '@primer/octicons-react';
import { t, term } from '../language/language.ts';
import { Panel } from '../parts/page.tsx';
import { NEW_PARAMETER, type Parameter, type ToolForm, withPathParameters } from './draft.rules.ts';

const METHODS = ['GET', 'POST', 'PUT', 'PATCH', 'DELETE'];
const TYPES = ['string', 'integer', 'number', 'boolean', 'array', 'object'];

type Typed = { target: { value: string } };

function ParameterRow({
  value,
  change,
  remove,
}: {
  value: Parameter;
  change: (next: Parameter) => void;
  remove: () => void;
}) {
  const bound = (key: Exclude<keyof Parameter, 'required'>, label: string) => ({
    'aria-label': label,
    size: 'xs',
    value: value[key],
    onChange: ({ target }: Typed) => change({ ...value, [key]: target.value }),
  });
  return (
    <Group gap="xs" role="group" aria-label={`${t('Parameter')} ${value.name}`}>
      <TextInput flex="1 1 110px" required placeholder={t('Name')} {...bound('name', t('Name'))} />
      <NativeSelect data={TYPES} {...bound('type', t('Type'))} />
      <TextInput flex="2 1 160px" placeholder={t('Description')} {...bound('description', t('Description'))} />
      <TextInput flex="1 1 110px" placeholder={t('Example')} {...bound('example', t('Example'))} />
      <Checkbox
        size="xs"
        label={t('Required')}
        checked={value.required}
        onChange={({ target }) => change({ ...value, required: target.checked })}
      />
      <ActionIcon variant="subtle" color="gray" aria-label={t('Remove')} onClick={remove}>
        <TrashIcon />
      </ActionIcon>
    </Group>
  );
}

export function ToolFields({ form, change }: { form: ToolForm; change: (part: Partial<ToolForm>) => void }) {
  const { parameters } = form;
  const bound = (key: 'name' | 'version' | 'description' | 'path' | 'effect') => ({
    required: true,
    value: form[key],
    onChange: ({ target }: Typed) => change({ [key]: target.value }),
  });
  const effects = [
    { value: 'read', label: t('Only reads') },
    ...['low', 'medium', 'high'].map((value) => ({ value, label: `${term('write')} · ${term(value)}` })),
  ];
  // A method that may change something starts at the risk that makes it wait for approval.
  const chooseMethod = ({ target: { value: method } }: Typed) =>
    change({ method, effect: method === 'GET' ? 'read' : 'high' });
  return (
    <>
      <Panel title={t('Tool')}>
        <Grid gap="sm">
          <Grid.Col span={8}>
            <TextInput label={t('Tool name')} placeholder="invoice.get" {...bound('name')} />
          </Grid.Col>
          <Grid.Col span={4}>
            <TextInput label={t('Version')} {...bound('version')} />
          </Grid.Col>
          <Grid.Col>
            <Textarea
              label={t('When to use it')}
              placeholder={t('Use when someone asks about an invoice.')}
              autosize
              minRows={2}
              {...bound('description')}
            />
          </Grid.Col>
          <Grid.Col span={4}>
            <NativeSelect label={t('Method')} data={METHODS} value={form.method} onChange={chooseMethod} />
          </Grid.Col>
          <Grid.Col span={8}>
            <TextInput
              label={t('Path')}
              placeholder="/invoices/{invoice_id}"
              {...bound('path')}
              onBlur={() => change({ parameters: withPathParameters(form.path, parameters) })}
            />
          </Grid.Col>
          <Grid.Col span={{ base: 12, sm: 4 }}>
            <NativeSelect label={t('Risk')} data={effects} {...bound('effect')} />
          </Grid.Col>
          <Grid.Col span={{ base: 12, sm: 8 }}>
            <TagsInput
              label={t('Scopes')}
              withAsterisk
              placeholder={form.scopes.length ? undefined : 'invoice.read'}
              splitChars={[',', ' ']}
              value={form.scopes}
              onChange={(scopes) => change({ scopes })}
            />
          </Grid.Col>
        </Grid>
      </Panel>
      <Panel
        title={t('Parameters')}
        hint={t('With examples, a read can be tested before it is published.')}
        aside={
          <Button
            size="xs"
            variant="default"
            leftSection={<PlusIcon />}
            onClick={() => change({ parameters: [...parameters, NEW_PARAMETER] })}
          >
            {t('Add a parameter')}
          </Button>
        }
      >
        {parameters.map((parameter, index) => (
          <ParameterRow
            key={index}
            value={parameter}
            change={(next) => change({ parameters: parameters.with(index, next) })}
            remove={() => change({ parameters: parameters.toSpliced(index, 1) })}
          />
        ))}
      </Panel>
    </>
  );
}
