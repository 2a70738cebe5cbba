import { readdirSync, readFileSync } from 'node:fs';
import { check, RULES } from './check.ts';
import { historyOf } from './history.ts';

const error = (type) => ({ type, dimension: 'tool', retryable: false });

/** A small run that breaks no rule, in a form that is easy to spoil. */
function soundRun() {
  const run = { requests: [], results: [], arrivals: [], decisions: [], faults: [], incidents: [] };
  const add = (id, kind, result, routes = { [id]: kind }, more = {}) => {
    run.requests.push({
      tenant: 'acme',
      id,
      kind,
      ref: `acme:${id}`,
      sentAt: 0,
      call: { tool: kind, arguments: more },
    });
    run.results.push({ tenant: 'acme', at: 9000, type: 'reach.result', data: { request_id: id, ...result } });
    for (const [ref, route] of Object.entries(routes)) {
      const at = 5000 + 100 * run.arrivals.length;
      const about = { route, tenant: 'acme', credential: 'acme', ref: `acme:${ref}`, key: ref };
      run.arrivals.push({ ...about, acted: route !== 'read', at, endedAt: at + 10, ...more });
    }
  };
  const succeeded = { status: 'succeeded' };
  for (const kind of ['read', 'write', 'idempotent', 'guarded'])
    for (let n = 0; n < 3; n++) add(`${kind}${n}`, kind, succeeded);
  for (let n = 0; n < 3; n++) add(`locked${n}`, 'locked', succeeded, undefined, { account: '1' });
  const steps = ['first', 'second'].map((name) => ({ name, status: 'succeeded' }));
  for (const id of ['flow0', 'flow1'])
    add(id, 'flow', { ...succeeded, steps }, { [`${id}/first`]: 'write', [`${id}/second`]: 'write' });
  add('notify0', 'notify', succeeded, { notify0: 'hook' });
  add('forbidden0', 'forbidden', { status: 'rejected', error: error('forbidden') }, {});
  for (let n = 0; n < 3; n++) run.decisions.push({ ref: `acme:guarded${n}`, verdict: 'approve', at: 100, won: true });
  run.requests.push({
    tenant: 'globex',
    id: 'other',
    kind: 'read',
    ref: 'globex:other',
    sentAt: 0,
    call: { tool: 'read', arguments: {} },
  });
  run.results.push({ tenant: 'globex', at: 9000, type: 'reach.result', data: { request_id: 'other', ...succeeded } });
  run.arrivals.push({ route: 'read', tenant: 'globex', credential: 'globex', ref: 'globex:other', at: 1, endedAt: 2 });

  const result = (id) => run.results.find(({ data }) => data.request_id === id);
  const arrival = (id) => run.arrivals.find(({ ref }) => ref === `acme:${id}`);
  return Object.assign(run, {
    result,
    arrival,
    request: (id) => run.requests.find((request) => request.id === id),
    end: (id, status, type = 'unavailable') => Object.assign(result(id).data, { status, error: error(type) }),
    publish: (id, data, type = 'reach.result') =>
      run.results.push({ ...result(id), type, data: { ...result(id).data, ...data } }),
    arriveAgain: (id, more) => run.arrivals.push({ ...arrival(id), ...more }),
    neverArrive: (id) => run.arrivals.splice(run.arrivals.indexOf(arrival(id)), 1),
    strike: (kind, target, from = 5000, to = 8000) => run.faults.push({ kind, target, from, to }),
    overlap: (byMs = 100) =>
      Object.assign(arrival('locked0'), { at: arrival('locked1').at - byMs, endedAt: arrival('locked1').at + 1 }),
  });
}

function rulesBrokenBy(...changes) {
  const run = soundRun();
  for (const change of changes) change(run);
  const events = run.results.map(({ tenant, at, type, data }) => ({
    tenant,
    at,
    bytes: JSON.stringify({ type, data }),
  }));
  return [...new Set(check(historyOf({ ...run, events })).map(({ rule }) => rule))];
}

const doubt = (type) => (run) => run.end('write0', 'unknown', type);
const fault =
  (...args) =>
  (run) =>
    run.strike(...args);

const VIOLATIONS = {
  'one outcome': {
    'no result': (run) => run.results.splice(run.results.indexOf(run.result('write0')), 1),
    'a copy with other bytes': (run) => run.publish('write0', { trace_id: 'other' }),
    'another answer over HTTP': (run) => (run.request('write0').answers = ['{"status":"failed"}']),
    'two resolutions': (run) => ['a', 'b'].map((note) => run.publish('write0', { note }, 'reach.resolution')),
  },
  'no second effect': {
    'a write twice': (run) => run.arriveAgain('write0'),
    "a flow's step twice": (run) => run.arriveAgain('flow0/first'),
    'an idempotent write under two keys': (run) => run.arriveAgain('idempotent0', { key: 'other' }),
  },
  'truthful status': {
    'a success that did not happen': (run) => run.neverArrive('write0'),
    'a read that was not made': (run) => run.neverArrive('read0'),
    'a lost notification': (run) => run.neverArrive('notify0'),
    'a failure that happened': (run) => run.end('write0', 'failed'),
    'a rejection that was sent': [
      (run) => run.end('write0', 'rejected'),
      (run) => (run.arrival('write0').acted = false),
    ],
    'a wrong resolution': (run) => run.publish('write0', { status: 'failed' }, 'reach.resolution'),
    'a flow that hides its writes': (run) => run.end('flow0', 'failed'),
    'a step that its flow does not list': (run) => (run.result('flow0').data.steps = []),
  },
  'one at a time': {
    'an overlap': (run) => run.overlap(),
    'an overlap before the timeout was over': [
      (run) => run.overlap(),
      (run) => run.end('locked0', 'unknown', 'timeout'),
      fault('cut', 'backend'),
    ],
    'an overlap at a death': [
      (run) => run.overlap(),
      (run) => run.end('locked1', 'unknown', 'interrupted'),
      fault('kill', 'executor'),
    ],
    'an overlap after a broken connection': [
      (run) => run.overlap(),
      (run) => run.end('locked0', 'unknown'),
      fault('cut', 'backend'),
    ],
  },
  'deny by default': {
    'a forbidden call that ran': (run) => run.arriveAgain('read0', { ref: 'acme:forbidden0' }),
    'a call that nobody made': (run) => run.arriveAgain('write0', { ref: 'acme:poison' }),
    'a forbidden call that is not rejected': (run) => run.end('forbidden0', 'failed'),
  },
  'runs as asked': {
    'another tool': (run) => (run.arrival('guarded0').route = 'write'),
    'other arguments': (run) => (run.arrival('guarded0').account = '9'),
    'a catalog change without effect': fault('catalog change', 'catalog'),
  },
  'approvals hold': {
    'an approval that lost': (run) => Object.assign(run.decisions[0], { won: false, closedAs: 'expired' }),
    'no approval': (run) => run.decisions.shift(),
    'an approval that came after': (run) => (run.decisions[0].at = 8000),
    'two winners': (run) => run.decisions.push(run.decisions[0]),
    'a denied call that ran': [
      (run) => run.decisions.push({ ...run.decisions[0], verdict: 'deny' }),
      (run) => Object.assign(run.decisions[0], { won: false, closedAs: 'approved' }),
    ],
    'an approved call that is denied': [
      (run) => run.neverArrive('guarded0'),
      (run) => run.end('guarded0', 'rejected', 'approval_denied'),
    ],
  },
  'tenants are apart': {
    "another's backend": (run) => (run.arrival('write0').tenant = 'globex'),
    "another's credential": (run) => (run.arrival('write0').credential = 'globex'),
    "another's topic": (run) => run.results.push({ ...run.result('write0'), tenant: 'globex' }),
    "another's data": (run) => (run.result('read0').data.output = { tenant: 'globex' }),
    "another request's output": (run) => (run.result('read0').data.output = { ref: 'acme:read1' }),
  },
  'failures explain themselves': {
    'no error': (run) => delete run.result('forbidden0').data.error,
    'a retryable unknown': [
      doubt('timeout'),
      fault('cut', 'backend'),
      (run) => (run.result('write0').data.error.retryable = true),
    ],
  },
  'doubt is confined': {
    'no fault': doubt('interrupted'),
    'a graceful restart': [doubt('interrupted'), fault('rolling restart', 'executor')],
    'the death of another service': [doubt('interrupted'), fault('kill', 'router')],
    'an idempotent write in calm': (run) => run.end('idempotent0', 'unknown'),
    'a fault before the write': [doubt('interrupted'), fault('kill', 'executor', 0, 3000)],
    'a fault after its result': [doubt('interrupted'), fault('kill', 'executor', 9001, 9500)],
  },
  'notifications repeat only at faults': { 'a repeat in calm': (run) => run.arriveAgain('notify0') },
  progress: {
    'a kind that always fails': (run) => ['read0', 'read1', 'read2'].map((id) => run.end(id, 'failed')),
    'a tenant that is not served': (run) => run.end('other', 'rejected'),
    'an empty run': (run) => ['requests', 'results', 'arrivals'].map((part) => (run[part] = [])),
  },
  'service resumes': {
    'a result 16 s after a death': [
      (run) => run.faults.push({ kind: 'kill', target: 'router', from: 1000, to: 8000, alone: true }),
      (run) => (run.result('flow0').at = 17_000),
    ],
  },
  'stays healthy': { 'an incident': (run) => run.incidents.push('router exited by itself') },
};

describe.each(Object.keys(RULES))('"%s" alone is violated by', (rule) => {
  it.each(Object.entries(VIOLATIONS[rule]))('%s', (_, changes) => {
    expect(rulesBrokenBy(...[changes].flat())).toEqual([rule]);
  });
});

it.each([
  ['a sound run'],
  ['a copy of a result', (run) => run.publish('write0', {})],
  ['an idempotent write again under its key', (run) => run.arriveAgain('idempotent0', { acted: false })],
  [
    'a late write from a frozen executor',
    (run) => run.overlap(),
    (run) => run.end('locked1', 'unknown', 'interrupted'),
    fault('freeze', 'executor'),
  ],
  ['an unknown write at the death of an executor', doubt('interrupted'), fault('kill', 'executor')],
  [
    'an overlap after a timeout',
    (run) => run.overlap(4000),
    (run) => run.end('locked0', 'unknown', 'timeout'),
    fault('lose replies', 'backend'),
  ],
  ['a notification again after a crash', (run) => run.arriveAgain('notify0'), fault('kill', 'memory delivery')],
])('passes %s', (_, ...changes) => {
  expect(rulesBrokenBy(...changes)).toEqual([]);
});

it('imports nothing from outside its folder', () => {
  const folder = new URL('.', import.meta.url);
  const sources = readdirSync(folder).filter((name) => !name.endsWith('.spec.ts'));
  const imports = sources.flatMap((name) => readFileSync(new URL(name, folder), 'utf8').match(/from '.*'/g) ?? []);
  expect(imports.filter((line) => !line.startsWith("from './"))).toEqual([]);
});
