import { jest } from '@jest/globals';
import { TokenCache } from './token-cache.ts';

const LIFE_MS = 100_000;
let cache, issue;
const get = () => cache.get('holder', issue);
const goDown = () => issue.mockRejectedValue(new Error('down'));

beforeEach(() => {
  jest.useFakeTimers();
  cache = new TokenCache();
  issue = jest.fn(async () => ({ value: `token ${issue.mock.calls.length}`, lifeMs: LIFE_MS }));
});
afterEach(() => jest.useRealTimers());

it('renews an expired token once for all who wait', async () => {
  await get();
  jest.advanceTimersByTime(LIFE_MS);
  expect(await Promise.all([get(), get(), get()])).toEqual(['token 2', 'token 2', 'token 2']);
});

it('renews shortly before the end, and makes nobody wait for that', async () => {
  await get();
  jest.advanceTimersByTime(0.9 * LIFE_MS);
  expect(await get()).toBe('token 1');
  await jest.advanceTimersByTimeAsync(1);
  expect(await get()).toBe('token 2');
});

it('keeps a token while its issuer is down, until it has expired', async () => {
  await get();
  goDown();
  jest.advanceTimersByTime(0.9 * LIFE_MS);
  cache.noteRefusal('holder', 'token 1');
  expect([await get(), await get()]).toEqual(['token 1', 'token 1']);
  expect(issue).toHaveBeenCalledTimes(2);
  jest.advanceTimersByTime(0.1 * LIFE_MS);
  await expect(get()).rejects.toThrow('down');
});

it('ignores a late refusal of the token before', async () => {
  cache.noteRefusal('holder', await get());
  expect(await get()).toBe('token 2');
  cache.noteRefusal('holder', 'token 1');
  expect(await get()).toBe('token 2');
});
