import * as fc from 'fast-check';
import { digest } from './digest.ts';
import { Problem } from './errors.ts';
import { parseJson, stringifyJson } from './json.ts';
import { readRequestJson } from './requests.ts';
import { encodeAnswer, eventData } from './results.ts';

it('keeps every digit of any integer', async () => {
  await fc.assert(
    fc.property(fc.bigInt({ min: -(10n ** 40n), max: 10n ** 40n }), (id) => {
      const text = `{"ids":[${id}],"note":"${id}"}`;
      expect(stringifyJson(parseJson(text))).toBe(text);
    }),
  );
});

it('writes back what it read', async () => {
  await fc.assert(fc.property(fc.json({ stringUnit: 'binary' }), (text) => stringifyJson(parseJson(text)) === text));
});

it('refuses any bytes that are no request with a Problem, and nothing else', async () => {
  const cut = fc.tuple(fc.json(), fc.nat(40)).map(([text, length]) => Buffer.from(text.slice(0, length)));
  await fc.assert(
    fc.property(fc.oneof(fc.uint8Array(), cut), (bytes) => {
      try {
        return readRequestJson(bytes) !== undefined;
      } catch (error) {
        return error instanceof Problem && error.reason === 'invalid_json';
      }
    }),
  );
});

it('takes 64 levels of nesting, and refuses 65 or half a million', () => {
  const nested = (levels) => () => readRequestJson(Buffer.from('['.repeat(levels) + ']'.repeat(levels)));
  expect(nested(64)).not.toThrow();
  expect(nested(65)).toThrow('deeper than 64');
  expect(nested(500_000)).toThrow('deeper than 64');
});

it('gives one digest whatever the order of keys, and tells a number from its text', async () => {
  await fc.assert(
    fc.property(
      fc.dictionary(fc.string(), fc.jsonValue()),
      (value) => digest(value) === digest(Object.fromEntries(Object.entries(value).reverse())),
    ),
  );
  expect(new Set([digest(1), digest('1'), digest(2n ** 60n), digest(2n ** 60n + 1n)]).size).toBe(4);
});

it("finds an event's data whatever its caller wrote", async () => {
  await fc.assert(
    fc.property(fc.oneof(fc.string(), fc.constant('"data":{')), (id) => {
      const request = { id, session: id, caller: { tenant: 'acme', agent: 'a' }, origin: { traceparent: '' } };
      const event = encodeAnswer('reach.progress', request, { status: 'running' }, 0);
      expect(JSON.parse(eventData(event))).toEqual(JSON.parse(event).data);
    }),
  );
});
