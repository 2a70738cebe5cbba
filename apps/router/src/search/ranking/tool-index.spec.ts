import { Domains } from '@reach/contracts';
import * as fc from 'fast-check';
import { partsOf } from './parts.rules.ts';
import { ToolIndex } from './tool-index.ts';
import { sentencesOf } from './tool-text.rules.ts';

const tool = (name, description, more = {}, inputSchema = {}) => ({
  name,
  alias: name.replaceAll('.', '_'),
  inputSchema,
  manifest: { description, examples: [], not_for: [], ...more },
});

const TOOLS = [
  tool('refund.create', 'Refund an order.', { not_for: ['what is the status of my refund'] }),
  tool('refund.status', 'See how far a payment back has come.'),
  tool('search', 'Look through the help pages.'),
  tool('taxi.book', 'Get a ride.', {}, { properties: { size: { enum: ['minivan'] } } }),
  ...['today', 'week', 'month', 'marine', 'alpine'].map((kind) =>
    tool(`weather.${kind}`, 'The weather forecast for a city.'),
  ),
];

const DOMAINS = Domains.parse({
  travel: { keywords: ['trip', '出差'], tools: ['taxi.*'], priority: 1 },
  outdoors: { keywords: ['trip', 'art'], tools: ['weather.alpine'] },
  money: { keywords: ['money'], tools: ['refund.*'] },
});

const search = async (text, options = {}) => {
  const found = await (await ToolIndex.of(TOOLS, DOMAINS)).search(text, { limit: 8, ...options });
  return { ...found, names: found.candidates.map((candidate) => candidate.tool.name) };
};

it.each(['refund.create', ' REFUND_CREATE ', 'search'])(
  'is sure of the exact name "%s", and asks no model',
  async (name) => {
    const model = { vectors: () => Promise.reject(new Error('asked')) };
    expect(await search(name, { model, limit: 1 })).toMatchObject({ match: 'sure', candidates: [{ score: 1 }] });
  },
);

it('puts a tool that a sentence names first, unless its name is a plain word', async () => {
  expect((await search('for the city forecast, use taxi.book.')).names[0]).toBe('taxi.book');
  expect((await search('search the weather forecast for a city')).names[0]).toBe('weather.today');
});

it("finds a tool by its arguments' choices, and says by which word", async () => {
  expect((await search('two minivans')).candidates).toMatchObject([{ reasons: ['the words minivans'] }]);
});

it('orders domains by priority, and matches keywords as whole words', async () => {
  expect((await search('planning some trips')).names).toEqual(['taxi.book', 'weather.alpine']);
  expect((await search('下周要出差')).names).toEqual(['taxi.book']);
  expect(await search('start the party')).toMatchObject({ match: 'none', names: [] });
});

it('lets a lower domain lead when the caller has no tool of the higher', async () => {
  const { candidates } = await search('trip', { accepts: ({ name }) => name !== 'taxi.book' });
  expect(candidates[0].score).toBe((await search('trip')).candidates[0].score);
});

it('is sure within a domain only if the words choose', async () => {
  expect((await search('money')).match).toBe('unsure');
  expect(await search('money payment')).toMatchObject({ match: 'sure', names: ['refund.status', 'refund.create'] });
});

it('ranks a tool down for what it is not for, even in its domain', async () => {
  const { candidates } = await search('what is the status of the refund of my money');
  expect(candidates[1].reasons).toContain('ranked down: it is not for "what is the status of my refund"');
  expect(candidates[1].score).toBeLessThan(0.2);
  expect((await search('refund')).names[0]).toBe('refund.create');
});

it('keeps a place for each thing that is asked for', async () => {
  const { names, match } = await search('the weather forecast for this city today, then book a ride', { limit: 2 });
  expect(names.sort()).toEqual(['taxi.book', 'weather.today']);
  expect(match).toBe('unsure');
});

it("takes the tenant's bar for a fit, and still gives the nearest", async () => {
  expect((await search('help pages')).match).toBe('sure');
  expect(await search('help pages', { minScore: 0.9 })).toMatchObject({ match: 'none', names: ['search'] });
});

it('tells examples apart by their small words, but finds nothing by those alone', async () => {
  const index = await ToolIndex.of(
    ['my', 'your'].map((whose) => tool(`n${whose}`, 'Says it.', { examples: [`what is ${whose} name`] })),
    {},
  );
  expect((await index.search('tell me your name', { limit: 1 })).candidates[0].tool.name).toBe('nyour');
  expect((await index.search('is it your turn', { limit: 1 })).candidates).toEqual([]);
});

it('counts the words of asking for less, though a catalog has them once', async () => {
  const tools = [tool('a', 'Provides assistance.'), tool('b', 'Tracks parcels.'), tool('c', 'Books rides.')];
  const { candidates } = await (await ToolIndex.of(tools, {})).search('assist me with my parcel', { limit: 8 });
  expect(candidates.map((candidate) => candidate.tool.name)).toEqual(['b', 'a']);
});

it('takes a bounded number of sentences from a description, and none that says nothing', () => {
  expect(sentencesOf('Tracks v1.2 parcels. Try it! 查询订单。申请退款')).toEqual([
    'Tracks v1.2 parcels.',
    '查询订单。',
    '申请退款',
  ]);
  expect(sentencesOf('Books rides. '.repeat(999))).toHaveLength(8);
});

it('splits a request at its joints, into at most four parts', () => {
  expect(partsOf('查一下订单，然后申请退款')).toEqual(['查一下订单', '申请退款']);
  expect(partsOf('terms and conditions')).toEqual([]);
  expect(partsOf('Book a ride. '.repeat(99))).toHaveLength(4);
});

it('gives only accepted tools, best first, each with a reason, whatever the text', async () => {
  const word = fc.oneof(
    fc.constantFrom('refund', 'status', 'trip', 'taxi.book', 'and', 'city', '.', 'money'),
    fc.string({ unit: 'binary' }),
  );
  await fc.assert(
    fc.asyncProperty(fc.array(word), fc.subarray(TOOLS), async (words, allowed) => {
      const { candidates } = await search(words.join(' '), { accepts: (one) => allowed.includes(one) });
      const scores = candidates.map(({ score }) => score);
      expect(scores).toEqual(scores.toSorted((a, b) => b - a));
      expect(
        candidates.filter(
          (one) => !(allowed.includes(one.tool) && one.reasons.length && one.score > 0 && one.score <= 1),
        ),
      ).toEqual([]);
    }),
  );
});
