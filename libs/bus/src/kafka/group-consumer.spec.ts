import { Lifecycle } from '@reach/runtime';
import kafkajs from 'kafkajs';
import { EventEmitter } from 'node:events';
import { until } from '../../../../test/support/waiting.ts';
import { GroupConsumer } from './group-consumer.ts';

// The fault run has a real broker, but meets these moments only by chance.
async function startConsumer() {
  const fake = Object.assign(new EventEmitter(), {
    events: { GROUP_JOIN: 'join', CRASH: 'crash' },
    runs: 0,
    leaves: 0,
    connect() {},
    subscribe() {},
    run: () => fake.runs++,
    disconnect: async () => fake.leaves++,
  });
  const lifecycle = new Lifecycle();
  const consumer = new GroupConsumer({ consumer: () => fake }, {}, ['topic'], { group: 'group' }, lifecycle);
  await consumer.start();
  return { fake, consumer, lifecycle };
}

async function crashWith(error) {
  const started = await startConsumer();
  started.fake.emit('crash', { payload: { error, restart: false } });
  return started;
}

it('joins again when kafkajs gives up for want of a coordinator', async () => {
  const { fake, consumer } = await crashWith(
    new kafkajs.KafkaJSGroupCoordinatorNotFound('Failed to find group coordinator'),
  );
  await until('a second run', () => fake.runs === 2);
  expect(consumer.dead).toBe(false);
});

it('is dead when the broker refuses its credentials', async () => {
  const cause = new kafkajs.KafkaJSSASLAuthenticationError('SASL SCRAM SHA512 authentication failed');
  expect((await crashWith(new kafkajs.KafkaJSNonRetriableError(cause, { cause }))).consumer.dead).toBe(true);
});

it('leaves its group during a long drain, and only once', async () => {
  const { fake, consumer, lifecycle } = await startConsumer();
  lifecycle.stop();
  await until('it to leave', () => fake.leaves);
  await consumer.close();
  expect(fake.leaves).toBe(1);
});

it('leaves again if kafkajs joins after it was closed', async () => {
  const { fake, consumer } = await startConsumer();
  await consumer.close();
  fake.emit('join');
  await until('it to leave', () => fake.leaves === 2);
  expect(consumer.joined).toBe(false);
});
