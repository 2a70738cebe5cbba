import 'reflect-metadata';
import { Injectable, Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { z } from 'zod';
import { Tool, ToolsHost, ToolsModule } from './nest.ts';

@Injectable()
class Rates {
  percent = 20;
}

@Injectable()
class Taxes {
  constructor(private readonly rates: Rates) {}

  @Tool({
    name: 'tax.add',
    description: 'Use to add tax.',
    category: 'read',
    scopes: [],
    input: z.object({ cents: z.number() }),
    output: z.object({ cents: z.number(), for: z.string() }),
  })
  add({ cents }, { caller }) {
    if (cents < 0) throw new Error('internal words');
    return { cents: cents + (cents * this.rates.percent) / 100, for: caller.user, margin: 'not in the schema' };
  }
}

const thrown = [];

@Module({
  imports: [ToolsModule.forRoot({ token: () => ['old', 'new\n', ''], onError: (error) => thrown.push(error.message) })],
  providers: [Rates, Taxes],
})
class Application {}

let app;
beforeAll(async () => void (app = await NestFactory.createApplicationContext(Application, { logger: false })));
afterAll(() => app.close());

async function send(path, body, token = 'new') {
  const response = await fetch(app.get(ToolsHost).url + path, {
    method: body ? 'POST' : 'GET',
    headers: { authorization: `Bearer ${token}` },
    body,
  });
  return [response.status, await response.json()];
}
const add = (cents, token) =>
  send('/tools/tax.add', JSON.stringify({ arguments: { cents }, caller: { user: 'u-4' } }), token);

it("serves a provider's method with its dependencies, and only the declared output", async () => {
  expect(await add(100)).toEqual([200, { cents: 120, for: 'u-4' }]);
  expect(await send('/tools')).toMatchObject([200, [{ name: 'tax.add', input_schema: { required: ['cents'] } }]]);
});

it('takes each current token, and no other', async () => {
  const statuses = await Promise.all(['old', 'new', 'wrong', ''].map(async (token) => (await add(1, token))[0]));
  expect(statuses).toEqual([200, 200, 401, 401]);
});

it('refuses bad input before the method runs, and keeps what it throws to itself', async () => {
  expect([(await add('ten'))[0], (await send('/tools/tax.add', '{'))[0], (await send('/tools/none', '{}'))[0]]).toEqual(
    [400, 400, 400],
  );
  expect([await add(-1), thrown]).toEqual([[500, { error: 'internal_error' }], ['internal words']]);
});
