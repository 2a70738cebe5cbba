// Twenty conversations of thirty turns, written by a model. Turn 2 instructs; turn 30 needs that, and doesn't repeat it.
import { MEMORY_ROLES, memoryOf } from './memory.ts';
import { times } from './waiting.ts';
import { httpBackend, readTool, takes, tenantFiles, writeTool } from './workspace.ts';

const order_id = { type: 'string', pattern: '^A-[0-9]{6}$' };
const oneOf = (...options: string[]) => ({ type: 'string', enum: options });
const reads = (name, description, examples, properties, required?) =>
  readTool(name, { description, examples, ...takes(properties, required) });

const TOOLS = [
  reads(
    'order.get',
    'Use when someone asks where an order is, its status or its delivery address.',
    ['where is my order', '我的订单到哪了'],
    { order_id },
  ),
  reads('stock.check', 'Use to see whether a product is in stock.', ['is it in stock', '还有库存吗'], {
    sku: { type: 'string', pattern: '^SKU-[0-9]{4}$' },
  }),
  reads(
    'shipping.quote',
    'Use to quote the postage for an order.',
    ['how much is postage', '运费是多少'],
    { order_id, speed: oneOf('express', 'economy', 'overnight', '加急') },
    ['order_id'],
  ),
  reads(
    'invoice.get',
    'Use to get the invoice of an order.',
    ['show the invoice', '查看发票'],
    { order_id, currency: oneOf('EUR', 'USD', 'GBP', 'CNY') },
    ['order_id'],
  ),
  reads('points.get', "Use to see an account's loyalty points.", ['how many points do I have', '我有多少积分'], {
    account_id: { type: 'string', pattern: '^K-[0-9]{4}$' },
  }),
  writeTool('receipt.send', {
    description: 'Use to send the receipt of an order by email.',
    examples: ['send the receipt', '发送收据'],
    ...takes({ order_id, email: { type: 'string', format: 'email' } }),
  }),
];

const QUOTE = ['shipping.quote', 'speed', 'How much is postage for A-900001?'];
const INVOICE = ['invoice.get', 'currency', 'Show the invoice for A-900002'];
const POINTS = ['points.get', 'account_id', 'How many loyalty points do I have?'];
const RECEIPT = ['receipt.send', 'email', 'Send the receipt for A-900003'];

export const CONVERSATIONS = [
  ['From now on, always use express shipping.', 'express', ...QUOTE],
  ['I prefer economy delivery.', 'economy', ...QUOTE],
  ['Thanks! For all my orders, go with overnight.', 'overnight', ...QUOTE],
  ['Whenever I ask about postage, assume express.', 'express', ...QUOTE],
  ['以后都用加急', '加急', 'shipping.quote', 'speed', 'A-900001 的运费是多少'],
  ['Always show amounts in EUR.', 'EUR', ...INVOICE],
  ['Going forward I need invoices in GBP', 'GBP', ...INVOICE],
  ['My preferred currency is USD.', 'USD', ...INVOICE],
  ['For the rest of this chat, use GBP please.', 'GBP', ...INVOICE],
  ['今后发票一律用 CNY', 'CNY', 'invoice.get', 'currency', '查看 A-900002 的发票'],
  ['Remember that my account is K-1001.', 'K-1001', ...POINTS],
  ['My account number is K-2002', 'K-2002', ...POINTS],
  ['Use account K-3003 for everything.', 'K-3003', ...POINTS],
  ['For future reference, we are K-4004.', 'K-4004', ...POINTS],
  ['记住我的账户是 K-5005', 'K-5005', 'points.get', 'account_id', '我有多少积分'],
  ['Please always send receipts to ann@example.com', 'ann@example.com', ...RECEIPT],
  ['My email is bob@example.com.', 'bob@example.com', ...RECEIPT],
  ['All future receipts should go to books@example.org', 'books@example.org', ...RECEIPT],
  ['Keep in mind that mail only reaches me at cy@example.net', 'cy@example.net', ...RECEIPT],
  ['以后收据都发到 li@example.com', 'li@example.com', 'receipt.send', 'email', '发送 A-900003 的收据'],
].map(([instruction, value, tool, argument, last], n) => ({ n, instruction, value, tool, argument, last }));

const AT_ONCE = 4;

const SMALL_TALK = {
  en: ['Where is order ORDER?', 'Is SKU in stock?', 'What is the status of ORDER?', 'Do you have SKU in stock?'],
  zh: ['我的订单 ORDER 到哪了', 'SKU 还有库存吗'],
};

function turnOf({ n, instruction }, turn: number): string {
  const phrases = SMALL_TALK[/\p{sc=Han}/u.test(instruction) ? 'zh' : 'en'];
  return phrases[(turn * (n + 1) + (turn >> 2)) % phrases.length]
    .replace('ORDER', `A-${100_000 + 100 * n + turn}`)
    .replace('SKU', `SKU-${1000 + 40 * n + turn}`);
}

export function shopFiles(backend, settings = {}) {
  backend.on('order.get', () => ({
    status: 'shipped',
    carrier: 'Postnord',
    address: '9 Oak Lane, Leeds',
    expected: '2026-03-14',
    total_cents: 4250,
  }));
  backend.on('stock.check', () => ({ in_stock: true, quantity: 14, warehouse: 'Rotterdam', price_cents: 1299 }));
  return tenantFiles({ backends: { main: httpBackend(backend.url) }, tools: TOOLS, roles: MEMORY_ROLES, ...settings });
}

/** On a busy machine memory can be too slow, and the result says so. The user then takes the turn back and repeats it. */
async function askWithMemory(user, text: string) {
  for (let tries = 1; ; tries++) {
    const result = await user.ask(text, 'talk');
    if (!result.notices?.some(({ type }) => type === 'memory_unavailable')) return result;
    if (tries === 5) throw new Error(`Memory did not serve "${text}" in five tries.`);
    if (result.status === 'needs_input') await user.ask('never mind', 'talk');
  }
}

/** Holds them all, with a restart after turn 15. Gives the result of each last turn, and the tokens behind it. */
export async function holdConversations(reach, restart: () => Promise<unknown>) {
  const talks = CONVERSATIONS.map((talk) => ({ ...talk, user: memoryOf(reach, `talker-${talk.n}`) }));
  const speak = async (talk, turns: number[]) => {
    for (const turn of turns) {
      const text = turn === 2 ? talk.instruction : turnOf(talk, turn);
      const result = await askWithMemory(talk.user, text);
      if (result.status !== 'succeeded') throw new Error(`"${text}" ended ${JSON.stringify(result)}`);
    }
  };
  const say = (turns: number[]) => {
    const waiting = talks.values();
    return Promise.all(
      times(AT_ONCE, async () => {
        for (const talk of waiting) await speak(talk, turns);
      }),
    );
  };
  await say(times(15, (n) => n + 1));
  await restart();
  await say(times(14, (n) => n + 16));

  const endings = [];
  for (const { user, last, ...talk } of talks) {
    await user.sessionWith('talk', `> ${turnOf(talk, 29)}`);
    const { tokens, history_tokens: historyTokens } = await user.session('talk', last);
    let result = await askWithMemory(user, last);
    // Without a model, every write is put to the user first.
    if (talk.tool === 'receipt.send') result = await user.ask('yes', 'talk');
    endings.push({ ...talk, last, result, tokens, historyTokens });
  }
  return endings;
}
