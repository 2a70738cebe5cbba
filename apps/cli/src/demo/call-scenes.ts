import { type Json, type Resolution, type Result, stringifyJson } from '@reach/contracts';
import { styleText } from 'node:util';
import { line, showResult, soon, type Stage } from './stage.ts';

interface Scene {
  story: string;
  agent: string;
  tool: string;
  arguments: Json;
  expected: Result['status'];
}

const REFUND = { order_id: 'A-000017', cents: 1200, reason: 'arrived damaged' };

const SCENES: Scene[] = [
  {
    story: "An agent with a model of its own reads an order. The shop's cost price is not for this agent's eyes.",
    agent: 'helpdesk',
    tool: 'order.get',
    arguments: { order_id: 'A-000017' },
    expected: 'succeeded',
  },
  {
    story: 'The model gets an argument wrong, and is told how to mend it.',
    agent: 'helpdesk',
    tool: 'refund.create',
    arguments: { ...REFUND, cents: '12.00' },
    expected: 'rejected',
  },
  { story: 'It refunds 12.00.', agent: 'helpdesk', tool: 'refund.create', arguments: REFUND, expected: 'succeeded' },
  {
    story: 'It forgets that it has, and asks again. The customer is not paid twice.',
    agent: 'helpdesk',
    tool: 'refund.create',
    arguments: REFUND,
    expected: 'succeeded',
  },
  {
    story: 'An agent that may only read tries a refund.',
    agent: 'reporting',
    tool: 'refund.create',
    arguments: { ...REFUND, cents: 5000 },
    expected: 'rejected',
  },
  {
    story: 'The shop pays the next refund, but its answer is lost. Nothing is resent; a read finds out what happened.',
    agent: 'helpdesk',
    tool: 'refund.create',
    arguments: { order_id: 'A-000042', cents: 800, reason: 'never arrived' },
    expected: 'unknown',
  },
];

export async function playCalls(stage: Stage): Promise<void> {
  for (const { story, agent, tool, arguments: args, expected } of SCENES) {
    stage.begin(story);
    const gateway = await stage.as({ agent });
    const result = await gateway.send<Result>('POST', '/v1/calls', { id: crypto.randomUUID(), tool, arguments: args });
    line(agent, `${tool} ${stringifyJson(args)}`);
    for (const [service, text] of stage.trail.of(result)) line(service, text);
    showResult(result, expected);
    if (result.status !== 'unknown') continue;
    const path = `/v1/requests/${result.request_id}/resolution`;
    const { status, by } = await soon('The resolution', () => gateway.send<Resolution>('GET', path));
    line('resolution', `${styleText('green', status)}  found by ${by}`);
  }
}
