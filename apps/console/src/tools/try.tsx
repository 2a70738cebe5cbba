import { Alert, Button, Group, JsonInput, NativeSelect, Switch, TextInput } from '@mantine/core';
import type { Json, Progress, Result, ToolDetails } from '@reach/contracts';
import { isObject, stringifyJson } from '@reach/contracts/json';
import { useRef, useState } from 'react';
import { send } from '../api.client.ts';
import { t } from '../language/language.ts';
import { Form, useAction } from '../parts/action.tsx';
import { Panel } from '../parts/page.tsx';
import { Failure } from '../parts/states.tsx';
import { Answer } from './answer.tsx';
import { argumentsOf, type Field, fieldsOf, textOf, UnreadableField, valueOf } from './fields.rules.ts';

const WAIT_S = 10;

export function readOrExplain<T>(read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof UnreadableField)) throw error;
    throw new Error(t('{name} must be a number or JSON, as its type says.', { name: error.field }));
  }
}

function Control({ field, text, setText }: { field: Field; text: string; setText: (text: string) => void }) {
  const { name: label, kind, required, description, choices, hint: placeholder } = field;
  const common = { label, required, description, value: text };
  if (kind === 'json') return <JsonInput {...common} placeholder="JSON" autosize minRows={2} onChange={setText} />;
  if (kind === 'choice') {
    const data = choices.map((one) => ({
      value: stringifyJson(one),
      label: typeof one === 'string' ? one : stringifyJson(one),
    }));
    return <NativeSelect {...common} data={['', ...data]} onChange={({ target }) => setText(target.value)} />;
  }
  return (
    <TextInput
      {...common}
      type={kind === 'secret' ? 'password' : 'text'}
      autoComplete="off"
      placeholder={placeholder}
      onChange={({ target }) => setText(target.value)}
    />
  );
}

export function Try({ tool }: { tool: ToolDetails }) {
  const fields = fieldsOf(tool.input_schema);
  const [example] = tool.example_arguments;
  const textsOf = (args?: Json) => fields.map((field) => textOf(field, isObject(args) ? args[field.name] : undefined));
  const [texts, setTexts] = useState(textsOf(example));
  const [isRaw, setRaw] = useState(!tool.input_schema.properties);
  const [raw, setRawText] = useState(stringifyJson(example ?? {}, 2));
  const typed = (): Json =>
    readOrExplain(() => (isRaw ? valueOf({ name: t('Arguments'), kind: 'json' }, raw) : argumentsOf(fields, texts)));
  const switchView = useAction(async () => {
    if (isRaw) setTexts(textsOf(typed()));
    else setRawText(stringifyJson(typed(), 2));
    setRaw(!isRaw);
  });

  // Sent again after a lost answer, the same arguments keep their id, so that a write can't run twice.
  const unanswered = useRef<{ id: string; content: string }>(undefined);
  const call = useAction(async () => {
    const args = typed();
    const content = stringifyJson(args);
    if (unanswered.current?.content !== content)
      unanswered.current = { id: `console-${crypto.getRandomValues(new BigUint64Array(1))[0]?.toString(36)}`, content };
    const body = { id: unanswered.current.id, tool: tool.name, arguments: args };
    const answer = await send<Result | Progress>('POST', '/v1/calls', body, WAIT_S);
    unanswered.current = undefined;
    return answer;
  });

  return (
    <>
      <Panel
        title={t('Try it')}
        aside={<Switch size="xs" label="JSON" checked={isRaw} onChange={() => switchView.run()} />}
      >
        <Failure message={switchView.failure} />
        <Form action={call}>
          {isRaw ? (
            <JsonInput label={t('Arguments')} autosize minRows={4} value={raw} onChange={setRawText} />
          ) : (
            fields.map((field, index) => (
              <Control
                key={field.name}
                field={field}
                text={texts[index] ?? ''}
                setText={(text) => setTexts(texts.with(index, text))}
              />
            ))
          )}
          {(tool.objection !== undefined || tool.category === 'write') && (
            <Alert color="orange" p="xs" role="note">
              {tool.objection ?? t('This is a real write, made in your name.')}
            </Alert>
          )}
          <Group>
            <Button type="submit" loading={call.busy} disabled={tool.objection !== undefined}>
              {t('Run')}
            </Button>
          </Group>
        </Form>
      </Panel>
      {call.answer && <Answer key={call.answer.request_id} first={call.answer} />}
    </>
  );
}
