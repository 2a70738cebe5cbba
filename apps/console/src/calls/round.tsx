import { Box, Group, Progress, Stack, Text } from '@mantine/core';
import type { TrailRound } from '@reach/contracts';
import { t, term } from '../language/language.ts';
import { Arguments, Block, Status } from '../parts/values.tsx';

/** One routing decision: what was considered, and what was chosen. */
export function Round({ round }: { round: TrailRound }) {
  const { candidates, decision, by, calls, said, exchanges, notices } = round;
  const best = Math.max(1, ...candidates.map(({ score }) => score));
  return (
    <Stack gap="sm">
      <Stack component="ol" aria-label={t('Candidates')} gap="xs" m={0} p={0}>
        {candidates.map(({ tool, score, reasons }, rank) => (
          <Box component="li" key={tool} display="block">
            <Group justify="space-between" wrap="nowrap">
              <Text fw={500}>{tool}</Text>
              <Text c="dimmed">{score.toFixed(2)}</Text>
            </Group>
            <Progress value={(100 * score) / best} size="xs" color={rank ? 'gray.5' : 'indigo'} aria-label={tool} />
            <Text size="xs" c="dimmed">
              {reasons.join(' · ')}
            </Text>
          </Box>
        ))}
      </Stack>
      {!candidates.length && <Text c="dimmed">{t('No tool came close.')}</Text>}
      <Group gap="xs">
        <Status of={decision} />
        <Text c="dimmed">{term(by)}</Text>
      </Group>
      {said && <Text className="verbatim">{said}</Text>}
      {calls.map((call, index) => (
        <Stack key={index} gap={4}>
          <Text fw={600}>{call.tool}</Text>
          <Arguments of={call.arguments} />
        </Stack>
      ))}
      {notices.map(({ type, message }) => (
        <Text key={type} c="dimmed">
          {message}
        </Text>
      ))}
      {exchanges.map(({ prompt, answer, tokens }, index) => (
        <details key={index}>
          <Text component="summary">{t('Exchange with the model, {tokens} tokens', { tokens })}</Text>
          <Block>{`${prompt}\n\n${answer}`}</Block>
        </details>
      ))}
    </Stack>
  );
}
