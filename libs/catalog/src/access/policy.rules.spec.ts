import * as fc from 'fast-check';
import { revisionOf } from '../../../../test/support/revision.ts';
import { writeTool } from '../../../../test/support/workspace.ts';
import { judge } from './policy.rules.ts';
import { redact, REDACTED } from './redaction.rules.ts';

const SCOPES = ['a', 'b', 'c'];
const roles = Object.fromEntries(SCOPES.map((scope) => [scope, { scopes: [scope] }]));

const toolWith = (fields, agentRoles = []) =>
  revisionOf([writeTool('pay', { auth_scopes: [], ...fields })], {
    roles,
    agents: { bot: { roles: agentRoles } },
  }).tool('pay');
const verdict = (tool, args, caller = {}) =>
  judge(tool, { caller: { tenant: 'acme', agent: 'bot', ...caller }, arguments: args });

it('grants exactly when agent and user both hold every scope that the tool and its given arguments need', async () => {
  const some = fc.subarray(SCOPES);
  await fc.assert(
    fc.property(some, some, some, some, (needed, given, ofAgent, ofUser) => {
      const tool = toolWith({ auth_scopes: needed, argument_scopes: { a: 'a', b: 'b', c: 'c' } }, ofAgent);
      const args = Object.fromEntries(given.map((name) => [name, false]));
      const isAllowed = [...needed, ...given].every((scope) => ofAgent.includes(scope) && ofUser.includes(scope));
      expect('call' in verdict(tool, args, { user: 'u', roles: ofUser })).toBe(isAllowed);
    }),
  );
});

it('lets no value past a condition, or round an approval, but those that clearly pass', async () => {
  const [limited, gated] = [{ conditions: ['args.n <= 50'] }, { approval: { when: 'args.n > 50' } }].map((fields) =>
    toolWith(fields),
  );
  await fc.assert(
    fc.property(fc.oneof(fc.jsonValue(), fc.integer({ min: 0, max: 100 }), fc.bigInt()), (n) => {
      const isSmall = (typeof n === 'number' || typeof n === 'bigint') && n <= 50;
      expect(['call' in verdict(limited, { n }), !verdict(gated, { n }).waits]).toEqual([isSmall, isSmall]);
    }),
  );
});

it('spends cents as the decimals that they stand for', async () => {
  const tool = toolWith({ spends: { credits: 'args.cents * 0.01' } });
  await fc.assert(
    fc.property(fc.nat(1e12), (cents) => {
      const written = `${cents}`
        .padStart(3, '0')
        .replace(/..$/, '.$&')
        .replace(/\.?0*$/, '');
      expect(verdict(tool, { cents }).spends).toEqual([['credits', written || '0']]);
    }),
  );
});

describe('redaction', () => {
  const tool = toolWith({
    sensitive: ['/people/iban', '/notes/*'],
    input_schema: { type: 'object', properties: { pin: { type: 'string', writeOnly: true } } },
  });

  it('hides what the manifest or the schema marks, and well-known names at any depth', () => {
    const args = {
      people: [{ name: 'Ann', iban: 'x' }],
      notes: { a: 1 },
      pin: '1',
      login: { newPassword: 'x' },
      max_tokens: 5,
    };
    expect(redact(tool, args)).toEqual({
      people: [{ name: 'Ann', iban: REDACTED }],
      notes: { a: REDACTED },
      pin: REDACTED,
      login: { newPassword: REDACTED },
      max_tokens: 5,
    });
  });

  it('hides all that it cannot make sense of', () => {
    expect([redact(tool, '{"pin": "1'), redact(undefined, { a: 1 })]).toEqual([REDACTED, { a: REDACTED }]);
  });
});
