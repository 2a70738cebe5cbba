// A team's own code as tools. Here a Map stands where a vendor's SDK would.
import { defineTool, serveTools, ToolError } from 'agent-reach/tools';
import { readFile } from 'node:fs/promises';
import { z } from 'zod';

const balances = new Map([['WELCOME', 1000]]);

const balance = defineTool({
  name: 'voucher.balance',
  description: 'Use to see what is left on a voucher.',
  category: 'read',
  scopes: ['voucher.read'],
  input: z.object({ code: z.string() }),
  output: z.object({ cents: z.number() }),
  errors: { no_such_voucher: 'No voucher has this code.' },
  manifest: { example_arguments: [{ code: 'WELCOME' }] },
  run({ code }) {
    if (!balances.has(code)) throw new ToolError('no_such_voucher');
    return { cents: balances.get(code) };
  },
});

const redeem = defineTool({
  name: 'voucher.redeem',
  description: 'Use when a customer wants to pay with gift credit.',
  category: 'write',
  risk: 'low',
  scopes: ['voucher.write'],
  input: z.object({ code: z.string(), cents: z.number().positive() }),
  output: z.object({ cents: z.number(), by: z.string() }),
  errors: { not_covered: 'The voucher does not cover this amount.' },
  manifest: { resource: 'voucher/{code}' },
  run({ code, cents }, { caller }) {
    if (!(balances.get(code) >= cents)) throw new ToolError('not_covered');
    balances.set(code, balances.get(code) - cents);
    return { cents: balances.get(code), by: caller.user ?? caller.agent };
  },
});

const { url } = await serveTools([balance, redeem], {
  port: Number(process.argv[2] ?? 8715),
  token: () => readFile(new URL('secrets/acme/functions-token', import.meta.url), 'utf8'),
});
console.log(`The functions are at ${url}`);
