import { valueAt } from '@reach/catalog';
import { pointerSegments, stringifyJson, toolOutput } from '@reach/contracts';
import { countTokens } from '@reach/runtime';
import * as fc from 'fast-check';
import { bytesOf, bytesUpTo } from './budget.rules.ts';
import { fit } from './fit.rules.ts';
import { pageOf } from './page.rules.ts';

const { json } = fc.letrec((tie) => ({
  json: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(
      fc.integer(),
      fc.boolean(),
      fc.constant(null),
      fc.string({ unit: 'grapheme', maxLength: 300, size: 'max' }),
    ),
    fc.array(tie('json'), { maxLength: 6 }),
    fc.dictionary(fc.oneof(fc.string(), fc.constantFrom('a/b', '~', '7')), tie('json'), {
      maxKeys: 6,
      noNullPrototype: true,
    }),
  ),
}));

const viewOf = (view) => toolOutput.view.parse(view);
const shown = (output, view, budget = { bytes: 100_000 }) => fit(output, viewOf(view), budget, 'r');

function allPages(whole, budget, path?: string) {
  const pages = [pageOf(whole, { request_id: 'r', path }, budget)];
  while (pages.at(-1).next && pages.length < 10_000) pages.push(pageOf(whole, pages.at(-1).next, budget));
  return pages;
}

/** Rebuilds a value from its pages, as a client would. It is told only whether a parent is a list. */
function assemble(pages, whole) {
  const root = {};
  for (const { path, value } of pages) {
    const keys = ['all', ...pointerSegments(path)];
    const pointer = (depth) =>
      path
        .split('/')
        .slice(0, depth + 1)
        .join('/');
    const parent = keys
      .slice(0, -1)
      .reduce((at, key, depth) => (at[key] ??= Array.isArray(valueAt(whole, pointer(depth))) ? [] : {}), root);
    const before = Object.hasOwn(parent, keys.at(-1)) ? parent[keys.at(-1)] : undefined;
    parent[keys.at(-1)] = before === undefined ? value : value.concat ? before.concat(value) : { ...before, ...value };
  }
  return root.all;
}

const isPlain = (value) => !/"(__proto__|constructor|toString|valueOf|concat)"/.test(stringifyJson(value));

it('measures a value exactly, up to the limit', () => {
  return fc.assert(fc.property(json, (value) => bytesUpTo(value, 1e9) === bytesOf(value)));
});

it('keeps any output within its bytes, and declares an omission exactly when it cuts', () => {
  return fc.assert(
    fc.property(json, fc.integer({ min: 100, max: 2000 }), (whole, bytes) => {
      const { output, omitted } = fit(whole, undefined, { bytes }, 'r');
      expect(bytesOf(output)).toBeLessThanOrEqual(bytes);
      expect(omitted.length > 0).toBe(stringifyJson(output) !== stringifyJson(whole));
      for (const { page } of omitted) expect(valueAt(whole, page.path ?? '')).toBeDefined();
    }),
  );
});

it('keeps any output within its tokens, summary included', () => {
  return fc.assert(
    fc.property(json, fc.integer({ min: 100, max: 400 }), (whole, tokens) => {
      const { output } = shown(whole, { summary: { all: 'output' } }, { bytes: 100_000, tokens });
      expect(countTokens(stringifyJson(output))).toBeLessThanOrEqual(tokens);
    }),
    { numRuns: 60 },
  );
});

it('pages any output without loss, overlap or an oversized page', () => {
  return fc.assert(
    fc.property(json.filter(isPlain), fc.integer({ min: 400, max: 1500 }), (whole, bytes) => {
      const pages = allPages(whole, { bytes });
      for (const page of pages) expect(bytesOf(page)).toBeLessThanOrEqual(bytes);
      for (const { value } of pages) expect(typeof value !== 'string' || value.isWellFormed()).toBe(true);
      expect(assemble(pages, whole)).toEqual(whole);
    }),
    { numRuns: 100 },
  );
});

it.each([{ path: '/nothing' }, { path: '/list/length' }, { path: '/list', cursor: '3' }, { cursor: '0.0.0' }])(
  'finds no page at %j',
  (ref) => expect(pageOf({ list: [1, 2, 3] }, { request_id: 'r', ...ref }, { bytes: 1000 })).toBeUndefined(),
);

const ORDER = {
  id: 8123456789012345679n,
  note: 'x',
  events: [
    { type: 'paid', amount: 0.1, at: '2026-01-02' },
    { type: 'paid', amount: 0.2, at: '2026-01-01' },
    { type: 'sent', at: '2026-03-01' },
  ],
};

it('shows the chosen fields and last items, and names what it left out', () => {
  expect(shown(ORDER, { fields: ['/id', '/events/type'], last: { '/events': 1 } })).toEqual({
    output: { id: 8123456789012345679n, events: [{ type: 'sent' }] },
    omitted: [
      {
        path: '/events',
        reason: 'view',
        message: 'The last 1 of 3 items are shown.',
        page: { request_id: 'r', path: '/events' },
      },
      { path: '', reason: 'view', message: 'Left out: /note, /events/at.', page: { request_id: 'r' } },
    ],
  });
});

it('computes a summary from every item, and gives null for what it cannot compute', () => {
  const summary = {
    events: { count: '/events' },
    kinds: { count_by: '/events/type' },
    total: { sum: '/events/amount' },
    mean: { mean: '/events/*/amount' },
    first: { min: '/events/at' },
    exact: { sum: '/id' },
    paid: 'size(output.events.filter(e, e.type == "paid"))',
    absent: { sum: '/events/cost' },
    broken: 'output.cost',
  };
  expect(shown(ORDER, { summary, first: { '/events': 0 } }).output.summary).toEqual({
    events: 3,
    kinds: { paid: 2, sent: 1 },
    total: 0.3,
    mean: 0.15,
    first: '2026-01-01',
    exact: 8123456789012345679n,
    paid: 2,
    absent: null,
    broken: null,
  });
});

it('puts a list, or an object with a summary of its own, beside the summary', () => {
  expect(shown([1, 2, 3], { last: { '/': 1 }, summary: { n: { count: '/' } } }).output).toEqual({
    summary: { n: 3 },
    items: [3],
  });
  expect(shown({ summary: 'own' }, { summary: { n: '1' } }).output).toEqual({
    summary: { n: 1 },
    value: { summary: 'own' },
  });
});

it('keeps small fields and the newest items when the budget cuts further than the view', () => {
  const events = Array.from({ length: 100 }, (_, index) => ({ index, text: 'x'.repeat(30) }));
  const { output } = shown({ events, status: 'open' }, { last: { '/events': 50 } }, { bytes: 200 });
  expect([output.status, output.events.map(({ index }) => index)]).toEqual(['open', [97, 98, 99]]);
});
