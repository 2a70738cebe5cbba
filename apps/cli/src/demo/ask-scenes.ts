import { type InboxPage, type Progress, type Result, type RunTrail, stringifyJson } from '@reach/contracts';
import type { GatewayClient } from '../gateway.client.ts';
import { line, showResult, soon, type Stage } from './stage.ts';

const QUESTIONS = [
  {
    story: 'A customer asks in their own words. No model is set, so search and rules find a flow and its argument.',
    text: 'Why is refund R-48213 still unpaid?',
  },
  {
    story: 'The same in Chinese, of a refund that was not rejected, so no reason is read.',
    text: '退款 R-48212 为什么还没到账？',
  },
];

const trailOf = (gateway: GatewayClient, id: string) => gateway.send<RunTrail>('GET', `/v1/runs/${id}`);

export async function playQuestions(stage: Stage): Promise<void> {
  const helpdesk = await stage.as({ agent: 'helpdesk' });
  for (const { story, text } of QUESTIONS) {
    stage.begin(story);
    line('customer', text);
    const result = await helpdesk.send<Result>('POST', '/v1/asks', { text });
    const { rounds, steps } = await trailOf(helpdesk, result.request_id);
    for (const { request_id: id, tool, arguments: args } of steps) {
      line('router', `chose ${tool} ${stringifyJson(args)}, of ${rounds[0]?.candidates.length} candidates`);
      for (const together of Map.groupBy((await trailOf(helpdesk, id)).steps, ({ started }) => started).values())
        line('flow', together.map((step) => `${step.tool} ${step.status}`).join(', and beside it '));
    }
    showResult(result, 'succeeded');
  }
}

export async function playApproval(stage: Stage): Promise<void> {
  const helpdesk = await stage.as({ agent: 'helpdesk' });
  const say = async (text: string, expected: (Result | Progress)['status']) => {
    line('customer', text);
    const answer = await helpdesk.send<Result | Progress>('POST', '/v1/asks', { text, session: 'damaged-screen' });
    showResult(answer, expected);
    return answer;
  };
  stage.begin('A larger refund is asked for in words. The customer confirms it, and then it waits for a supervisor.');
  await say('Refund $35 for order A-000017 because the screen is cracked', 'needs_input');
  const { request_id: id } = await say('yes', 'awaiting_approval');

  stage.begin('The supervisor gets a message and approves. Exactly that refund is paid.');
  const supervisor = await stage.as({ agent: 'console', user: 'supervisor-1', role: ['supervisor'] });
  const message = await soon(
    'The message',
    async () => (await supervisor.send<InboxPage>('GET', '/v1/inbox')).notifications[0],
  );
  line('inbox', `${message.title}\n${message.body}`);
  await supervisor.send('POST', `/v1/approvals/${message.approval_id}`, { decision: 'approve' });
  line('supervisor', 'approve');
  showResult(await helpdesk.send('GET', `/v1/requests/${id}`, undefined, { prefer: 'wait=25' }), 'succeeded');
}
