import { Button, Center, Divider, Group, Paper, PasswordInput, Stack, Text, TextInput, Title } from '@mantine/core';
import type { SignIn as Issuers } from '@reach/contracts';
import { useState } from 'react';
import { at, get, withQuery } from '../api.client.ts';
import { t } from '../language/language.ts';
import { Form, useAction } from '../parts/action.tsx';
import { Failure } from '../parts/states.tsx';
import { Brand, LanguageButton } from './brand.tsx';

const LAST_TENANT = 'reach-tenant';

interface Props {
  problem?: string;
  signIn: (credentials: object) => Promise<void>;
  switchLanguage: () => void;
}

export function SignIn({ problem, signIn, switchLanguage }: Props) {
  const [tenant, setTenant] = useState(
    new URLSearchParams(location.search).get('tenant') ?? localStorage.getItem(LAST_TENANT) ?? '',
  );
  const [token, setToken] = useState('');
  const next = location.pathname + location.search;
  const startAt = ({ issuer, client_id }: Issuers['issuers'][number]) =>
    location.assign(withQuery('/console/auth/start', { tenant, issuer, client_id, next }));

  const find = useAction(async () => {
    const { issuers } = await get<Issuers>(at`/v1/sign-in/${tenant}`);
    const [first, second] = issuers;
    if (!first) throw new Error(t('This tenant has no sign-in set up. Check its name, or use a token.'));
    localStorage.setItem(LAST_TENANT, tenant);
    if (second) return issuers;
    startAt(first);
    return [];
  });
  const useToken = useAction(() => signIn({ token: token.trim() }));

  return (
    <Center component="main" mih="100vh" p="md">
      <Paper w={400} p="xl">
        <Stack>
          <Group justify="space-between">
            <Brand />
            <LanguageButton onClick={switchLanguage} />
          </Group>
          <Title order={1} size="h3">
            {t('Sign in')}
          </Title>
          <Failure message={problem} />
          <Form action={find}>
            <TextInput
              label={t('Tenant')}
              required
              autoFocus
              autoCapitalize="none"
              value={tenant}
              onChange={({ target }) => setTenant(target.value.trim().toLowerCase())}
            />
            <Button type="submit" loading={find.busy}>
              {t('Continue with single sign-on')}
            </Button>
            {find.answer?.map((one) => (
              <Button key={one.issuer + one.client_id} variant="default" onClick={() => startAt(one)}>
                {one.issuer}
              </Button>
            ))}
          </Form>
          <Divider label={t('or')} />
          <Form action={useToken}>
            <PasswordInput
              label={t('Token')}
              required
              autoComplete="off"
              value={token}
              onChange={({ target }) => setToken(target.value)}
            />
            <Button type="submit" variant="default" loading={useToken.busy}>
              {t('Sign in with a token')}
            </Button>
          </Form>
          <Text size="xs" c="dimmed">
            {t('On your own machine, open the link that reach dev prints.')}
          </Text>
        </Stack>
      </Paper>
    </Center>
  );
}
