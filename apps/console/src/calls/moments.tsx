import { Group, Text } from '@mantine/core';
import type { AuditRecord, Notification, RunTrail, Trail } from '@reach/contracts';
import type { ReactNode } from 'react';
import { formatMs, t } from '../language/language.ts';
import { Arguments, Facts, ReceiptStatus, RequestLink } from '../parts/values.tsx';
import { Round } from './round.tsx';

/** One entry of a request's timeline. */
export interface Moment {
  title: string;
  time?: string;
  status?: string;
  body?: ReactNode;
}

const textOf = (value: unknown) => (typeof value === 'string' ? value : undefined);

const approvalMoment = ({ time, status, approval }: AuditRecord): Moment => ({
  title: t('Approval'),
  time,
  status: status === 'pending' ? 'awaiting_approval' : status,
  body: (
    <Facts
      of={
        status === 'pending'
          ? [[t('Why it waits'), approval?.reason]]
          : [
              [t('Decided by'), approval?.decided_by],
              [t('Note'), approval?.note],
            ]
      }
    />
  ),
});

const resolutionMoment = ({ time, status, details = {} }: AuditRecord): Moment => ({
  title: t('Resolution'),
  time,
  status,
  body: (
    <Facts
      of={[
        [t('Decided by'), textOf(details.operator ?? details.by)],
        [t('Note'), textOf(details.note)],
      ]}
    />
  ),
});

function callMoments(call: AuditRecord, { records, attempts, status }: Trail): Moment[] {
  const ofKind = (kind: string) => records.filter((record) => record.kind === kind);
  const { error, replayed } = call;
  return [
    { title: t('Received'), time: call.received_at, body: <Arguments of={call.arguments} /> },
    { title: t('Verdict'), body: <Facts of={[[t('Deciding rule'), call.rule]]} /> },
    ...ofKind('approval').map(approvalMoment),
    ...attempts.map(({ endpoint, ms, status: code, fault }, index) => ({
      title: t('Attempt {number}', { number: index + 1 }),
      body: (
        <Facts
          of={[
            [t('Endpoint'), endpoint],
            [t('Status'), code],
            [t('Took'), formatMs(ms)],
            [t("The backend's words"), fault],
          ]}
        />
      ),
    })),
    {
      title: t('Result'),
      time: isOpen(status) ? undefined : call.time,
      status,
      body: (
        <Text className="verbatim">
          {error && `${error.type}: ${error.message} `}
          {replayed && t("An earlier request's result was replayed.")}
        </Text>
      ),
    },
    ...ofKind('resolution').map(resolutionMoment),
  ];
}

function runMoments({ time, text, rounds, steps, status }: RunTrail): Moment[] {
  const middle = [
    ...rounds.map((round) => ({ title: t('Routing'), time: round.at, body: <Round round={round} /> })),
    ...steps.map((step) => ({
      title: t('Step'),
      time: step.started,
      status: step.status,
      body: (
        <Facts
          of={[
            [
              t('Request'),
              step.status === 'skipped' ? (
                step.name
              ) : (
                <RequestLink id={step.request_id} agent={step.agent}>
                  {step.tool ?? step.text ?? step.name}
                </RequestLink>
              ),
            ],
            [t('Error'), step.error],
          ]}
        />
      ),
    })),
  ];
  return [
    { title: t('Received'), time, body: <Text className="verbatim">{text}</Text> },
    ...middle.sort((a, b) => Date.parse(a.time) - Date.parse(b.time)),
    { title: t('Result'), status },
  ];
}

const notificationMoment = ({ title, receiver, created_at: time, status, deliveries }: Notification): Moment => ({
  title: t('Notification'),
  time,
  body: (
    <>
      <Text>{title}</Text>
      {(deliveries.length ? deliveries : [{ person: receiver, channel: '', status }]).map((one, index) => (
        <Group key={index} gap="xs" mt={4}>
          <Text c="dimmed">{[one.person, one.channel].filter(Boolean).join(' · ')}</Text>
          <ReceiptStatus of={one.status} />
        </Group>
      ))}
    </>
  ),
});

export const isOpen = (status: string): boolean => status === 'running' || status === 'awaiting_approval';

export const momentsOf = (trail: Trail, notifications: Notification[]): Moment[] => [
  ...(trail.run ? runMoments(trail.run) : []),
  ...(trail.call ? callMoments(trail.call, trail) : []),
  ...notifications.map(notificationMoment),
];
