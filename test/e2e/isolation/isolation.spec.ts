import { BUILT_IN_TOOLS } from '@reach/catalog';
import { Topics } from '@reach/contracts';
import { IN_CLUSTER } from '../../support/installation.ts';
import { callEvent } from '../../support/kafka.ts';
import { until } from '../../support/waiting.ts';
import { ROUTES, TOOLS, TOPICS } from './table.ts';
import { ANN, BOSS, MARK, OUTSIDERS, populate, startWorld } from './world.ts';

let world, reach, ids;
beforeAll(async () => {
  ({ reach } = world = await startWorld());
  ids = await populate(reach);
}, 180_000);
afterAll(() => world?.stop());

const given = (value) => (typeof value === 'function' ? value(ids) : value);

async function send(method, path, body, as, headers = {}) {
  const response = await fetch(reach.url + path, {
    method,
    headers: { ...headers, authorization: `Bearer ${await reach.token(as)}`, 'content-type': 'application/json' },
    body: body && JSON.stringify(body),
  });
  return { status: response.status, text: await response.text() };
}

const ROWS = [
  ...Object.entries(TOOLS).map(([tool, row]) => ({
    name: tool,
    ...row,
    as: (as) =>
      send('POST', '/v1/calls', { id: crypto.randomUUID(), tool, arguments: given(row.args), session: 'hers' }, as),
  })),
  ...Object.entries(ROUTES).map(([name, row]) => ({
    name,
    ...row,
    as: (as) => send(name.split(' ')[0], given(row.path), given(row.body), as, row.headers),
  })),
];
const rowsThat = (does) => ROWS.filter((row) => row.does === does);

/** An answer that only refuses the token or the request's form would prove nothing. */
async function tryAsOutsiders({ as, sharedWith = [], owner, refusal, does, shows = new RegExp(MARK) }) {
  const outsiders = Object.entries(OUTSIDERS).flatMap(([kind, callers]) => (sharedWith.includes(kind) ? [] : callers));
  for (const caller of owner ? [...outsiders, ANN] : outsiders) {
    const { status, text } = await as(caller);
    const expected = [200, 403, 404, 405, 409, refusal, does === 'nothing' && 400];
    const isFaulty = !expected.includes(status) || text.includes('"invalid_arguments"');
    const leaks = does === 'read' ? shows.test(text) : text.includes(MARK);
    expect(isFaulty || leaks ? { caller, status, text } : undefined).toBeUndefined();
  }
}

it('the table has every route, built-in tool and topic', () => {
  const routes = reach.processes[0].printed.flatMap((line) => /^route (.*)/.exec(line)?.[1] ?? []);
  expect(Object.keys(ROUTES).sort()).toEqual(routes.sort());
  expect(Object.keys(TOOLS).sort()).toEqual(BUILT_IN_TOOLS.map(({ manifest }) => manifest.name).sort());
  expect(['constructor', ...Object.keys(TOPICS)].sort()).toEqual(Object.getOwnPropertyNames(Topics.prototype).sort());
});

it.each([...rowsThat('change'), ...rowsThat('nothing')])('$name gives outsiders nothing', async (row) => {
  expect.hasAssertions();
  await tryAsOutsiders(row);
});

it.each(rowsThat('read'))('$name shows its owner, and no outsider', async (row) => {
  const { as, owner = ANN, shows = new RegExp(MARK) } = row;
  // Some of what Ann did reaches other services a moment later.
  await until('her data', async () => shows.test((await as(owner)).text), 10_000).catch(() => {});
  expect((await as(owner)).text).toMatch(shows);
  await tryAsOutsiders(row);
});

describe('on Kafka', () => {
  const inCluster = IN_CLUSTER ? it : it.skip;
  const topicsThat = (hold) => Object.keys(TOPICS).filter((name) => TOPICS[name] === hold);

  inCluster("a tenant's topics take only its own tokens, and hold only its own data", async () => {
    const topics = new Topics(reach.prefix);
    const publish = async (tenant, id, as, note) => {
      const value = JSON.stringify(callEvent(id, { tool: 'forged', arguments: { note } }));
      await reach.kafka.send(topics.requests(tenant), [
        { value, headers: { authorization: `Bearer ${await reach.token(as)}` } },
      ]);
    };
    await publish('acme', 'inward', OUTSIDERS.tenant[0], MARK);
    await publish('globex', 'outward', ANN, 'nothing');
    await reach.call('pay', {}, { as: OUTSIDERS.tenant[0] });
    for (const name of topicsThat('tenant')) {
      const [own, other] = await Promise.all(
        ['acme', 'globex'].map((tenant) => reach.kafka.read(topics[name](tenant))),
      );
      await until(`both ${name}`, () => own.some(({ bytes }) => bytes.includes(MARK)) && other.length);
      expect(other.filter(({ bytes }) => bytes.includes(MARK))).toEqual([]);
    }
  });

  inCluster('an event without the seal reaches no backend and decides no approval', async () => {
    const topics = new Topics(reach.prefix);
    const records = await reach.kafka.read(topics.inbox('permission'));
    const genuine = await until("Ann's call", () => records.find(({ data }) => data.id === 'paid'));
    const call = { ...genuine.data, id: 'forged', tool: 'forged', deadline: Date.now() + 60_000 };
    const decision = { id: ids.approval, decision: 'approve', approver: { tenant: 'acme', ...BOSS } };
    const forgeries = [
      ['router', { pattern: 'router.route-call', data: call }],
      ['permission', { pattern: 'permission.authorize-call', data: call }],
      ['permission', { pattern: 'permission.decide-approval', data: decision }],
      [
        'executor',
        { pattern: 'executor.execute-call', data: { ...call, grant: { rule: 'x', injected: {}, masks: [] } } },
      ],
      ['memory', { pattern: 'memory.erase-user', data: { tenant: 'acme', user: 'ann' } }],
      ['delivery', { pattern: 'delivery.erase-user', data: { tenant: 'acme', user: 'ann' } }],
    ];
    for (const [service, event] of forgeries) {
      const value = JSON.stringify(event);
      await reach.kafka.send(topics.inbox(service), [{ value }, { value, headers: genuine.headers }]);
    }
    const quarantine = await reach.kafka.read(topics.quarantine());
    await until('all to be set aside', () => quarantine.length >= 2 * forgeries.length);
    expect(world.backend.hits(MARK).filter(({ url }) => /forged|refund/.test(url))).toEqual([]);
    expect((await reach.http('GET', `/v1/approvals/${ids.approval}`, { as: BOSS })).body.state).toBe('pending');
  });
});

it.each(rowsThat('change'))('$name does work for its owner', async ({ as, owner = ANN }) => {
  expect(await as(owner)).toEqual({ status: 200, text: expect.not.stringContaining('"error":') });
});
