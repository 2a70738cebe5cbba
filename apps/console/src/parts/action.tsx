import { Button, type ButtonProps, Group, Modal, Stack, Text, Textarea } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import { type ReactNode, useState } from 'react';
import { useSWRConfig } from 'swr';
import { t } from '../language/language.ts';
import { Failure } from './states.tsx';

export interface Action<Given extends unknown[] = [], Answer = unknown> {
  run: (...given: Given) => void;
  busy: boolean;
  failure?: string;
  answer?: Answer;
}

/** Something that a person sets off. Afterwards the page reads its data again, whether it worked or not. */
export function useAction<Given extends unknown[], Answer>(
  work: (...given: Given) => Promise<Answer>,
): Action<Given, Answer> {
  const { mutate } = useSWRConfig();
  const [state, setState] = useState<Omit<Action<Given, Answer>, 'run'>>({ busy: false });
  const run = (...given: Given) => {
    if (state.busy) return;
    setState({ busy: true });
    void work(...given)
      .then(
        (answer) => setState({ busy: false, answer }),
        (error: Error) => setState({ busy: false, failure: error.message }),
      )
      .then(() => {
        dispatchEvent(new Event(CHANGED));
        return mutate(() => true);
      });
  };
  return { ...state, run };
}

/** For paged lists, which the cache's own refresh passes over. */
export const CHANGED = 'reach-changed';

function bringIntoView(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: 'nearest' });
}

export const Form = ({ action, children }: { action: Action; children: ReactNode }) => (
  <form
    onSubmit={(event) => {
      event.preventDefault();
      action.run();
    }}
  >
    <Stack gap="sm">
      {children}
      {action.failure && (
        <div ref={bringIntoView}>
          <Failure message={action.failure} />
        </div>
      )}
    </Stack>
  </form>
);

interface ConfirmProps extends ButtonProps {
  label: string;
  question: string;
  consequence: string;
  noteLabel: string;
  work: (note: string | undefined) => Promise<unknown>;
}

/** A button that asks before it acts, and takes a note for the record. */
export function Confirm({ label, question, consequence, noteLabel, work, ...button }: ConfirmProps) {
  const [isOpen, { open, close }] = useDisclosure();
  const [note, setNote] = useState('');
  const action = useAction(() => work(note.trim() || undefined).then(close));
  return (
    <>
      <Button variant="default" size="xs" {...button} onClick={open}>
        {label}
      </Button>
      <Modal opened={isOpen} onClose={close} title={<b>{question}</b>} withCloseButton={false} centered>
        <Form action={action}>
          <Text>{consequence}</Text>
          <Textarea
            label={noteLabel}
            data-autofocus
            maxLength={1000}
            value={note}
            onChange={({ target }) => setNote(target.value)}
          />
          <Group justify="end">
            <Button variant="default" onClick={close}>
              {t('Cancel')}
            </Button>
            <Button type="submit" color={button.color} loading={action.busy}>
              {label}
            </Button>
          </Group>
        </Form>
      </Modal>
    </>
  );
}
