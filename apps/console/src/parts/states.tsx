import { Alert, Button, Skeleton, Stack, Text, ThemeIcon } from '@mantine/core';
import { AlertIcon, TelescopeIcon } from '@primer/octicons-react';
import { Component, type ReactNode } from 'react';
import { t } from '../language/language.ts';

export const Loading = () => (
  <Stack gap="sm" py="sm" role="status" aria-label={t('Loading')}>
    {['60%', '100%', '85%'].map((width) => (
      <Skeleton key={width} h={20} w={width} />
    ))}
  </Stack>
);

export const Empty = ({ title, hint }: { title: string; hint: string }) => (
  <Stack align="center" gap={4} py="xl" px="md" ta="center">
    <ThemeIcon variant="light" color="gray" size={44} radius="xl" mb="xs">
      <TelescopeIcon size={20} />
    </ThemeIcon>
    <Text fw={600}>{title}</Text>
    <Text c="dimmed" maw={420}>
      {hint}
    </Text>
  </Stack>
);

export const Failure = ({ message, retry }: { message?: string; retry?: () => unknown }) =>
  message && (
    <Alert color="red" icon={<AlertIcon />} p="sm">
      <Text className="verbatim">{message}</Text>
      {retry && (
        <Button size="xs" variant="default" mt="xs" onClick={() => void retry()}>
          {t('Try again')}
        </Button>
      )}
    </Alert>
  );

export interface Fetched<Data> {
  data?: Data;
  error?: Error;
  mutate: () => unknown;
}

/** What was loaded earlier stays in view when a refresh fails. */
export function Loaded<Data>({ from, children }: { from: Fetched<Data>; children: (data: Data) => ReactNode }) {
  const { data, error, mutate } = from;
  return (
    <>
      <Failure message={error?.message} retry={mutate} />
      {data === undefined ? !error && <Loading /> : children(data)}
    </>
  );
}

export class Crashes extends Component<{ children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error) {
    return { error };
  }

  override render() {
    const { error } = this.state;
    return error ? <Failure message={error.message} retry={() => location.reload()} /> : this.props.children;
  }
}
