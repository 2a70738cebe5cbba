import { Button, Group, Text } from '@mantine/core';
import { GlobeIcon } from '@primer/octicons-react';
import { language } from '../language/language.ts';

export const Brand = () => (
  <Group gap="xs" wrap="nowrap">
    <img src="/console/assets/logo.svg" alt="" width={26} height={26} />
    <Text size="md" fw={650} truncate>
      Agent-Reach
    </Text>
  </Group>
);

export const LanguageButton = ({ onClick }: { onClick: () => void }) => (
  <Button variant="subtle" color="gray" c="dimmed" size="compact-sm" leftSection={<GlobeIcon />} onClick={onClick}>
    {language === 'en' ? '中文' : 'English'}
  </Button>
);
