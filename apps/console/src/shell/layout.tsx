import {
  Anchor,
  AppShell,
  Avatar,
  Badge,
  Box,
  Burger,
  Button,
  Container,
  Group,
  NavLink,
  Stack,
  Text,
} from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import { SignOutIcon } from '@primer/octicons-react';
import type { ApprovalPage, InboxPage } from '@reach/contracts';
import { Suspense, useEffect, useRef } from 'react';
import useSWR from 'swr';
import { Link, Redirect } from 'wouter';
import { usePathname } from 'wouter/use-browser-location';
import { closeSession } from '../api.client.ts';
import { t } from '../language/language.ts';
import { useAction } from '../parts/action.tsx';
import { Crashes, Empty, Failure, Loading } from '../parts/states.tsx';
import { Brand, LanguageButton } from './brand.tsx';
import { SECTIONS } from './pages.tsx';
import { useViewer } from './session.ts';

const COUNTED = 20;
const POLLING = { refreshInterval: 15_000 };

function useCounts(offered: string[]): Record<string, number | string | undefined> {
  const { data: waiting } = useSWR<ApprovalPage>(
    offered.includes('approvals') && `/v1/approvals?limit=${COUNTED}`,
    POLLING,
  );
  const { data: inbox } = useSWR<InboxPage>(offered.includes('inbox') && '/v1/inbox?limit=1', POLLING);
  return {
    approvals: waiting?.next ? `${waiting.approvals.length}+` : waiting?.approvals.length,
    inbox: inbox?.unread,
  };
}

export function Layout({ onSignedOut, switchLanguage }: { onSignedOut: () => void; switchLanguage: () => void }) {
  const viewer = useViewer();
  const offered = SECTIONS.filter(({ isFor }) => isFor(viewer));
  const counts = useCounts(offered.map(({ path }) => path));
  const [menuIsOpen, menu] = useDisclosure();
  const signOut = useAction(() => closeSession().then(onSignedOut));
  const main = useRef<HTMLElement>(null);

  // Split before it is decoded, because a request's id may hold a slash.
  const pathname = usePathname();
  const [, , path, id] = pathname.split('/').map(decodeURIComponent);
  const section = offered.find((one) => one.path === path);
  useEffect(() => {
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [pathname]);

  const name = viewer.user ?? viewer.agent;
  return (
    <AppShell header={{ height: 56 }} navbar={{ width: 220, breakpoint: 'sm', collapsed: { mobile: !menuIsOpen } }}>
      <AppShell.Header px="md">
        <Group h="100%" justify="space-between" wrap="nowrap">
          <Group gap="sm" wrap="nowrap">
            <Burger opened={menuIsOpen} onClick={menu.toggle} hiddenFrom="sm" size="sm" aria-label={t('Menu')} />
            <Brand />
            <Badge color="gray" visibleFrom="xs">
              {viewer.tenant}
            </Badge>
            <Anchor component="button" className="skip" onClick={() => main.current?.focus()}>
              {t('Skip to content')}
            </Anchor>
          </Group>
          <LanguageButton onClick={switchLanguage} />
        </Group>
      </AppShell.Header>
      <AppShell.Navbar p="sm" visibleFrom={menuIsOpen ? undefined : 'sm'}>
        <AppShell.Section grow>
          {offered.map(({ path: to, title, Icon }) => (
            <NavLink
              key={to}
              component={Link}
              href={`/${to}`}
              label={t(title)}
              aria-current={to === path ? 'page' : undefined}
              leftSection={<Icon />}
              rightSection={Boolean(counts[to]) && <Badge size="sm">{counts[to]}</Badge>}
              onClick={menu.close}
              fw={500}
              bdrs="md"
            />
          ))}
        </AppShell.Section>
        <Stack gap="xs">
          <Group gap="xs" wrap="nowrap">
            <Avatar name={name} color="indigo" size={32} />
            <Box miw={0}>
              <Text fw={500} truncate>
                {name}
              </Text>
              <Text size="xs" c="dimmed" truncate>
                {viewer.roles.join(', ') || viewer.tenant}
              </Text>
            </Box>
          </Group>
          <Failure message={signOut.failure} />
          <Button variant="default" size="xs" leftSection={<SignOutIcon />} onClick={() => signOut.run()}>
            {t('Sign out')}
          </Button>
        </Stack>
      </AppShell.Navbar>
      <AppShell.Main ref={main} tabIndex={-1}>
        <Container size="xl" py="lg" px={{ base: 'sm', sm: 'xl' }}>
          <Crashes key={pathname}>
            <Suspense fallback={<Loading />}>
              {!path && <Redirect to={`/${offered[0]?.path}`} replace />}
              {section && (id && section.One ? <section.One id={id} /> : <section.List />)}
              {path && !section && (
                <Empty
                  title={t('This page is not available')}
                  hint={t("It doesn't exist, or your roles don't include it.")}
                />
              )}
            </Suspense>
          </Crashes>
        </Container>
      </AppShell.Main>
    </AppShell>
  );
}
