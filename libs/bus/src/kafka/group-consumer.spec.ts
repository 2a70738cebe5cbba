import { Lifecycle } from '@reach/runtime';
import kafkajs from 'kafkajs';
import { EventEmitter } from 'node:events';
import { until } from '../../../../test/support/waiting.ts';
import { GroupConsumer } from './group-consumer.ts';

// The fault run restarts a real broker, but meets these crashes only by chance.
async function crashWith(error) {
  const events = { GROUP_JOIN: 'join', CRASH: 'crash' };
  const fake = Object.assign(new EventEmitter(), {
    events,
    runs: 0,
    connect() {},
    subscribe() {},
    run: () => fake.runs++,
  });
  const consumer = new GroupConsumer({ consumer: () => fake }, {}, ['topic'], { group: 'group' }, new Lifecycle());
  await consumer.start();
  fake.emit('crash', { payload: { error, restart: false } });
  return { fake, consumer };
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
