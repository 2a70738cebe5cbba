import { Autocomplete, NativeSelect, SimpleGrid, TextInput } from '@mantine/core';
import { t } from '../language/language.ts';
import { Panel } from '../parts/page.tsx';
import type { BackendForm } from './draft.rules.ts';

interface Props {
  form: BackendForm;
  change: (part: Partial<BackendForm>) => void;
  known: string[];
}

export function BackendFields({ form, change, known }: Props) {
  const bound = (key: keyof BackendForm) => ({
    value: form[key],
    onChange: ({ target }: { target: { value: string } }) => change({ [key]: target.value }),
  });
  const kinds = [
    { value: 'none', label: t('None') },
    { value: 'bearer', label: t('Bearer token') },
    { value: 'api_key', label: t('API key') },
  ];
  return (
    <Panel title={t('Backend')} hint={t('Pick one, or type a new name.')}>
      <SimpleGrid cols={{ base: 1, sm: 2 }} verticalSpacing="sm">
        <Autocomplete
          label={t('Backend name')}
          required
          data={known}
          value={form.name}
          onChange={(name) => change({ name })}
        />
        {form.name && !known.includes(form.name) && (
          <>
            <TextInput
              label={t('Base URL')}
              type="url"
              required
              placeholder="https://api.example.com"
              {...bound('url')}
            />
            <NativeSelect label={t('Authentication')} data={kinds} {...bound('auth')} />
            {form.auth === 'api_key' && <TextInput label={t('Header')} required {...bound('header')} />}
            {form.auth !== 'none' && (
              <TextInput
                label={t('Name of the secret')}
                placeholder={t("A file in the tenant's secrets, not its value")}
                required
                {...bound('secret')}
              />
            )}
          </>
        )}
      </SimpleGrid>
    </Panel>
  );
}
