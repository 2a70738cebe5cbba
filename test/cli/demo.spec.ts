import { glob, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { startShop } from '../../examples/refund-desk/shop.mjs';
import { ask, conversation } from '../support/asks.ts';
import { startInstallation } from '../support/installation.ts';
import { cli } from '../support/processes.ts';
import { httpBackend } from '../support/workspace.ts';

const EXAMPLE = join(import.meta.dirname, '../../examples/refund-desk');

it('the demo goes from a question to an approved refund', async () => {
  const { stdout } = await cli(['demo']);
  expect(stdout).toMatch(/the returned parcel was empty[^]*awaiting_approval[^]*Approve refund.create[^]*3 payouts/);
});

describe("the demo's question in other words", () => {
  let shop, reach;
  beforeAll(async () => {
    shop = await startShop(0);
    const files = {};
    for await (const path of glob('acme/**/*.yaml', { cwd: EXAMPLE }))
      files[path] = await readFile(join(EXAMPLE, path));
    reach = await startInstallation({ ...files, 'acme/backends.yaml': { shop: httpBackend(shop.url) } });
  });
  afterAll(() => Promise.all([reach?.stop(), shop?.close()]));

  const STATUS = { 'R-48211': 'paid', 'R-48212': 'pending', 'R-48213': 'rejected' };

  it.each([
    "Why hasn't refund R-48213 been paid yet?",
    "What's holding up R-48212?",
    "I still haven't received the money for R-48213.",
    'Can you check on refund r-48211 for me',
    'R-48213: any news?',
    'My customer says refund R-48212 never arrived, what happened',
    'Was R-48213 turned down, and if so why?',
    'refund R-48213 still not paid',
    'Where is my money? The reference is R-48212.',
    'Please look into the delay on refund #R-48213',
    'When will R-48212 be paid out?',
    "It's been three weeks and R-48213 is stuck. Explain.",
    'Give me an update on R-48211',
    'how come i didnt get my refund (R-48213)',
    '退款R-48213怎么还没到账',
    '帮我看看 R-48212 的退款进度',
    'R-48213 为啥被拒了？',
    '我的钱一直没退回来，单号是R-48213',
    '请问退款单Ｒ－４８２１１处理好了吗',
    'R-48212这笔退款卡在哪里了',
    'Any idea why R-48213 never went through?',
    'Hello, I am writing about refund R-48212. It has not reached my bank account.',
    'status R-48211',
    'Did you guys ever pay R-48213',
    'The refund for my order is missing, ref R-48212',
    'R-48213 unpaid, reason?',
    'I need to know what is going on with R-48212',
    'Is there a problem with refund number R-48213?',
    'Still waiting on R-48212!!!',
    'why was R-48211 rejected',
    'Customer wants to know when they get their money back for R-48212',
    'Could you find out why refund R-48213 is overdue',
    'no sign of refund R-48213 on my card statement',
    'Tell me where things stand with R-48211, please.',
    'R-48213的钱什么时候退给我',
    '退款 R-48212 等了两周了还没收到',
    '麻烦查一下退款R-48211',
    '为何 R-48213 至今未付款？',
    '客户投诉订单的退款没到，编号 R-48213',
    'R-48212 现在是什么状态',
    "what's holding up R48213",
    "my refund number is R-48212 and I still don't have the money",
    'R-48213为什么不给我退款',
    '请问R-48213什么时候能退款',
  ])('%s', async (text) => {
    const id = `R-${/\d{5}/.exec(text.normalize('NFKC'))}`;
    const { status, tool, output, reply } = await ask(reach, text);
    expect([status, tool, output?.refund?.status]).toEqual(['succeeded', 'refund.explain', STATUS[id]]);
    expect(reply).toContain(id);
    expect(/empty|空的/.test(reply)).toBe(STATUS[id] === 'rejected');
    expect(/退款/.test(reply)).toBe(/\p{sc=Han}/u.test(text));
  });

  it('takes an id as the choice of the one tool that it fits, and gives the bounds of a number', async () => {
    const say = conversation(reach);
    expect((await say('帮我退款')).question).toMatch(/refund.create[^]*refund.explain/);
    expect((await say('A-000017')).question).toContain('≥ 1, ≤ 5000');
  });
});
