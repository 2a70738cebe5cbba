import { Anchor, Badge, Code, Text } from '@mantine/core';
import { useForceUpdate, useInterval } from '@mantine/hooks';
import { isObject, stringifyJson } from '@reach/contracts/json';
import { Fragment, type ReactNode } from 'react';
import { Link } from 'wouter';
import { at } from '../api.client.ts';
import { formatRelative, formatTime, t, term } from '../language/language.ts';
import { useViewer } from '../shell/session.ts';

const TONES = {
  teal: ['succeeded', 'approved', 'passing', 'closed', 'ok', 'added', 'delivered', 'seen', 'acted'],
  red: ['failed', 'denied', 'high', 'failing', 'open', 'removed', 'refuse'],
  orange: ['rejected', 'partial', 'medium', 'disabled', 'changed'],
  grape: ['unknown'],
  indigo: ['pending', 'awaiting_approval', 'running', 'needs_input', 'write', 'call', 'question'],
};

export const toneOf = (word: string): string =>
  Object.entries(TONES).find(([, words]) => words.includes(word))?.[0] ?? 'gray';

export const Status = ({ of }: { of: string }) => (
  <Badge
    color={toneOf(of)}
    c={`light-dark(var(--mantine-color-${toneOf(of)}-9), var(--mantine-color-${toneOf(of)}-3))`}
  >
    {term(of)}
  </Badge>
);

/** A notification's `read` is not a tool's. */
export const ReceiptStatus = ({ of }: { of: string }) => <Status of={of === 'read' ? 'seen' : of} />;

export function Ago({ time }: { time: string }) {
  useInterval(useForceUpdate(), 10_000, { autoInvoke: true });
  return (
    <time dateTime={time} title={formatTime(time)}>
      {formatRelative(time)}
    </time>
  );
}

/** Characters that are invisible, or that reorder their neighbours, could make an approver misread a value. */
const unmasked = (text: string) =>
  text.replaceAll(/\p{Cf}/gu, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);

export const jsonText = (value: unknown, indent?: number): string => unmasked(stringifyJson(value, indent));

export const Block = ({ children }: { children: ReactNode }) => (
  <Code block className="verbatim" mah={420} tabIndex={0}>
    {children}
  </Code>
);

/** Those without a value are left out. */
export const Facts = ({ of }: { of: [label: string, value: ReactNode][] }) => (
  <dl className="facts">
    {of.map(
      ([label, value]) =>
        value !== undefined && (
          <Fragment key={label}>
            <dt>{label}</dt>
            <dd className="verbatim">{value}</dd>
          </Fragment>
        ),
    )}
  </dl>
);

export function Arguments({ of }: { of: unknown }) {
  if (!isObject(of)) return <Block>{jsonText(of ?? null, 2)}</Block>;
  const entries = Object.entries(of);
  if (!entries.length) return <Text c="dimmed">{t('No arguments')}</Text>;
  return (
    <div className="well">
      <Facts of={entries.map(([name, value]) => [unmasked(name), jsonText(value, 2)])} />
    </div>
  );
}

export function RequestLink({ id, agent, children = id }: { id: string; agent: string; children?: ReactNode }) {
  if (!useViewer().can.audit) return children;
  return (
    <Anchor component={Link} href={at`/calls/${id}?agent=${agent}`} fw={500}>
      {children}
    </Anchor>
  );
}
