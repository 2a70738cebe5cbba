import { startBackend } from '../support/backend.ts';
import { holdConversations, shopFiles } from '../support/conversations.ts';
import { IN_CLUSTER, startInstallation } from '../support/installation.ts';
import { memoryOf } from '../support/memory.ts';

let backend, reach;
beforeAll(async () => {
  backend = await startBackend();
  reach = await startInstallation(
    { ...shopFiles(backend), ...shopFiles(backend, { tenant: 'brief', memory: { session_idle_ms: 1000 } }) },
    { layout: ['gateway router permission executor delivery', 'memory'] },
  );
});
afterAll(() => Promise.all([reach?.stop(), backend.close()]));

it('turn 30 follows what turn 2 instructed, across a restart, on a fifth of the tokens', async () => {
  const endings = await holdConversations(reach, () => reach.restart('memory', 'SIGTERM'));
  expect(endings).toHaveLength(20);
  for (const { instruction, value, tool, argument, result, tokens, historyTokens } of endings) {
    expect({ instruction, ...result }).toMatchObject({
      instruction,
      status: 'succeeded',
      steps: [{ tool, arguments: { [argument]: value } }],
    });
    expect(backend.hits(tool).some(({ url, raw }) => decodeURIComponent(url + raw).includes(value))).toBe(true);
    expect(tokens).toBeLessThanOrEqual(historyTokens / 5);
  }
  // Nothing but the instruction can have given those values.
  for (const [last, alike] of Map.groupBy(endings, (ending) => ending.last)) {
    const { steps, question } = await memoryOf(reach, crypto.randomUUID()).ask(last, 'talk');
    const uninstructed = JSON.stringify([question, steps.map((step) => step.arguments)]);
    for (const { value } of alike) expect(uninstructed).not.toContain(value);
  }
}, 240_000);

it('finds the tool and the order that "it" means, from a call that the agent made itself', async () => {
  const ann = memoryOf(reach, 'ann');
  await ann.call('order.get', { order_id: 'A-000017' }, { session: 's' });
  await ann.sessionWith('s', 'A-000017');
  expect((await ann.ask('is it going to the new address?', 's')).steps).toMatchObject([
    { tool: 'order.get', arguments: { order_id: 'A-000017' } },
  ]);
});

it('follows the newer of two instructions, and none once it is forgotten', async () => {
  const bob = memoryOf(reach, 'bob');
  const speed = async () => (await bob.ask('How much is postage for A-000001?', 's')).steps[0].arguments.speed;
  await bob.ask('Always use express shipping', 's');
  await bob.ask('From now on use economy shipping', 's');
  await bob.sessionWith('s', 'economy');
  expect(await speed()).toBe('economy');
  const [instruction] = await bob.recall('from now on economy');
  await bob.forget({ id: instruction.id });
  expect(await speed()).toBeUndefined();
});

it('asks the user to restate what was pending when an archived session is resumed', async () => {
  const cy = memoryOf(reach, 'cy', { tenant: 'brief' });
  const sent = backend.hits('receipt.send').length;
  await cy.ask('Where is order A-000005?', 's');
  expect((await cy.ask('Send the receipt for A-000005 to cy@example.com', 's')).status).toBe('needs_input');
  await cy.sessionWith('s', 'Lapsed');
  const resumed = await cy.ask('yes', 's');
  expect(resumed).toMatchObject({ status: 'needs_input', question: expect.stringContaining('Send the receipt') });
  expect(backend.hits('receipt.send')).toHaveLength(sent);
  expect((await cy.session('s')).context).toContain('order.get order_id=A-000005');
});

if (IN_CLUSTER) {
  it('goes on without memory while it is down and says so, and memory catches up', async () => {
    const di = memoryOf(reach, 'di');
    await reach.restart('memory', 'SIGKILL', async () => {
      expect(await di.ask('Where is order A-000006?', 's')).toMatchObject({
        status: 'succeeded',
        notices: [{ type: 'memory_unavailable' }],
      });
    });
    await di.sessionWith('s', 'A-000006');
  });
}
