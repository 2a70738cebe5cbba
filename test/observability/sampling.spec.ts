import { createHash } from 'node:crypto';
import { times, until } from '../support/waiting.ts';
import { startJaeger, startShippedCollector } from './servers.ts';

let jaeger, collector;
beforeAll(async () => {
  jaeger = await startJaeger();
  collector = await startShippedCollector(jaeger.intake, '2s');
});
afterAll(() => Promise.all([collector?.close(), jaeger?.close()]));

const idOf = (text: string) => createHash('md5').update(text).digest('hex');
const NOTABLE = {
  failure: { status: { code: 2 } },
  refusal: { attributes: [{ key: 'reach.status', value: { stringValue: 'rejected' } }] },
  write: { attributes: [{ key: 'reach.write', value: { boolValue: true } }] },
};

function span(trace: string, name: string) {
  const now = `${Date.now()}000000`;
  const ids = { traceId: idOf(trace), spanId: idOf(trace + name).slice(16) };
  return { ...ids, name, startTimeUnixNano: now, endTimeUnixNano: now, ...NOTABLE[name] };
}

async function send(service: string, spans: object[]) {
  const resource = { attributes: [{ key: 'service.name', value: { stringValue: service } }] };
  const body = JSON.stringify({ resourceSpans: [{ resource, scopeSpans: [{ spans }] }] });
  await fetch(`${collector.url}/v1/traces`, { method: 'POST', headers: { 'content-type': 'application/json' }, body });
}

const tracesOf = (service: string, count: number, spans: number) =>
  until(`${count} traces of ${service}`, async () => {
    const whole = (await jaeger.search(service)).filter(({ length }) => length >= spans);
    return whole.length >= count && whole;
  });

it.each(Object.keys(NOTABLE))('keeps the whole trace of every %s', async (kind) => {
  await send(kind, times(30, (n) => [span(kind + n, 'hop'), span(kind + n, kind)]).flat());
  expect((await tracesOf(kind, 30, 2)).map(({ length }) => length)).toEqual(times(30, () => 2));
});

it('keeps a tenth of reads, and a write that comes after its trace was dropped', async () => {
  await send(
    'reads',
    times(500, (n) => span(`read${n}`, 'hop')),
  );
  await tracesOf('reads', 30, 1);
  await send(
    'late',
    times(500, (n) => span(`read${n}`, 'write')),
  );
  await tracesOf('late', 500, 1);
  expect((await jaeger.search('reads')).length).toBeLessThan(75);
});
