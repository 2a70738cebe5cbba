import { Anchor, Box, Group, Paper, Stack, Table, Text, Title } from '@mantine/core';
import { useDocumentTitle } from '@mantine/hooks';
import { ArrowLeftIcon } from '@primer/octicons-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';

interface Titled {
  title: string;
  hint?: string;
  aside?: ReactNode;
  children: ReactNode;
}

export function Page({
  title,
  hint,
  aside,
  back,
  narrow,
  children,
}: Titled & { back?: [string, string]; narrow?: boolean }) {
  useDocumentTitle(`${title} · Agent-Reach`);
  return (
    <Stack maw={narrow ? 860 : undefined}>
      <Group justify="space-between" align="end">
        <Box miw={0}>
          {back && (
            <Anchor component={Link} href={back[0]}>
              <ArrowLeftIcon /> {back[1]}
            </Anchor>
          )}
          <Title order={1} size="h3">
            {title}
          </Title>
          {hint && <Text c="dimmed">{hint}</Text>}
        </Box>
        {aside}
      </Group>
      {children}
    </Stack>
  );
}

export const Panel = ({ title, hint, aside, children }: Titled) => (
  <Paper component="section" aria-label={title} p="md" miw={0}>
    <Stack gap="sm">
      <Group justify="space-between" align="start">
        <Box miw={0}>
          <Title order={2} size="h5">
            {title}
          </Title>
          {hint && (
            <Text size="xs" c="dimmed">
              {hint}
            </Text>
          )}
        </Box>
        {aside}
      </Group>
      {children}
    </Stack>
  </Paper>
);

/** A table that scrolls sideways on a narrow screen. */
export const Rows = ({ head, rows }: { head: string[]; rows: { key: string; cells: ReactNode[] }[] }) => (
  <Table.ScrollContainer minWidth={head.length * 105} type="native">
    <Table highlightOnHover>
      <Table.Thead>
        <Table.Tr>
          {head.map((title, column) => (
            <Table.Th key={column} fw={500}>
              {title}
            </Table.Th>
          ))}
        </Table.Tr>
      </Table.Thead>
      <Table.Tbody>
        {rows.map(({ key, cells }) => (
          <Table.Tr key={key}>
            {cells.map((cell, column) => (
              <Table.Td key={column}>{cell}</Table.Td>
            ))}
          </Table.Tr>
        ))}
      </Table.Tbody>
    </Table>
  </Table.ScrollContainer>
);
