import { cli } from '../support/processes.ts';

it('asks for the settings of Kafka alone', async () => {
  expect(await cli(['dead-letters', 'list', '--internal'])).toMatchObject({
    code: 1,
    stderr: 'reach: REACH_KAFKA_BROKERS: must be set to host:port, or several with commas\n',
  });
});
