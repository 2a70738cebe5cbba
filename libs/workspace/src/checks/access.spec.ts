import { loadFiles } from '../../../../test/support/loaded-workspace.ts';
import { httpBackend, readTool, takes, tenantFiles, writeTool } from '../../../../test/support/workspace.ts';

const ARGUMENTS = takes(
  { cents: { type: 'integer' }, rate: { type: 'number' }, note: { type: 'string' }, tags: { type: 'array' } },
  [],
);

async function findingsIn(fields, settings = {}) {
  const tools = [writeTool('pay', { ...ARGUMENTS, ...fields }), readTool('look', takes({ id: { type: 'string' } }))];
  const { findings } = await loadFiles(
    tenantFiles({ backends: { main: httpBackend('http://127.0.0.1:1') }, tools, ...settings }),
  );
  return findings.map(({ severity, message }) => `${severity}: ${message}`);
}

it('takes conditions that can be evaluated', async () => {
  const conditions = [
    'args.cents == 5 || args.rate == 0.5',
    'args.cents + 1 > args.rate * 2.5 && args.cents in [1, 2]',
    '!has(args.note) || args.note.startsWith(caller.user)',
    'args.?cents.orValue(0) <= 5000',
    'args.tags.all(tag, tag in scopes) && size(args.tags) < args.cents',
    'string(args.cents) == args.note',
  ];
  expect(await findingsIn({ conditions, spends: { b: 'args.cents / 100' } }, { budgets: { b: { max: 1 } } })).toEqual(
    [],
  );
});

it.each([
  [{ conditions: ['args.cents <'] }, /error: conditions.0 can never be evaluated/],
  [{ conditions: ['args.cent < 5'] }, /"cent" is not an argument of the tool; did you mean "cents"/],
  [{ conditions: ['args.cents < "5"'] }, /never be evaluated.*string/],
  [{ conditions: ['args.note > 5'] }, /never be evaluated.*string/],
  [{ conditions: ['args.note'] }, /gives string, not bool/],
  [{ conditions: ['caller.email == "x"'] }, /never be evaluated.*email/],
  [{ approval: { when: 'amount > 5' } }, /approval.when can never be evaluated.*amount/],
  [{ approval: { when: 'true' }, risk_level: 'high' }, /warning: every call .* waits/],
  [{ approval: { by: 'requester' } }, /warning: this only sets the terms/],
  [{ approval: { when: 'true', expires: 60 } }, /error: approval.expires: must be a number and a unit/],
  [{ argument_scopes: { rates: 'use' } }, /"rates" is not an argument/],
  [{ sensitive: ['/notes'] }, /"notes" is not an argument/],
  [{ spends: { credits: 'args.cents' } }, /no budget "credits"/],
  [{ owner: { tool: 'pay', require: 'true' } }, /owner.tool must be one of the tenant's ordinary read tools/],
  [{ owner: { tool: 'look', require: 'true' } }, /owner.arguments must give "id"/],
])('reports %j', async (fields, finding) => {
  expect(await findingsIn(fields)).toEqual([expect.stringMatching(finding)]);
});

it.each([
  [{ issuer: 'urn:acme' }, /needs jwks or jwks_url/],
  [{ issuer: 'x', jwks_url: 'http://login.example/keys' }, /must be https/],
  [{ issuer: 'x', jwks: { keys: [{ kty: 'oct', k: 'c2VjcmV0' }] } }, /only public keys/],
  [{ issuer: 'https://login.example', roles: { Staff: ['users'] } }, /no role "users" is defined; did you mean "user"/],
])('reports the issuer %j', async (issuer, finding) => {
  expect(await findingsIn({}, { issuers: [issuer] })).toEqual([expect.stringMatching(finding)]);
});
