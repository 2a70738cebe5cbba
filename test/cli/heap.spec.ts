import { cli } from '../support/processes.ts';

const REPORT = 'console.log(JSON.stringify({ pid: process.pid, flags: process.execArgv }))';

/** Each time that Node starts. Without its settings the command then ends. */
async function startsOf(services: string[], options = '') {
  const NODE_OPTIONS = `${options} --import=data:text/javascript,${encodeURIComponent(REPORT)}`;
  const { code, stdout, stderr } = await cli(['serve', ...services], { env: { NODE_OPTIONS } });
  expect([code, stderr]).toEqual([1, expect.stringMatching(/^reach: REACH_KAFKA_BROKERS: must be set/)]);
  return stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
}

it.each([
  [['router'], 32],
  [['router', 'gateway'], 64],
  [['all'], 64],
])('serves %j with a semi-space of %d MB, under the same process id', async (services, megabytes) => {
  const [{ pid }, ...later] = await startsOf(services);
  expect(later).toEqual([{ pid, flags: expect.arrayContaining([`--max-semi-space-size=${megabytes}`]) }]);
});

it('leaves the heap to an operator who has sized it', async () => {
  expect(await startsOf(['router'], '--max_semi_space_size=8')).toEqual([{ pid: expect.any(Number), flags: [] }]);
});
