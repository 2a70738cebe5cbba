import { readFile } from 'node:fs/promises';
import { ROOT } from '../support/processes.ts';
import { promtool, readYaml, RULES } from './servers.ts';

const RULE_TESTS = RULES.replace('.yaml', '.test.yaml');

it.each([
  ['accepts the rules', ['check', 'rules', '--lint-fatal', RULES]],
  ['passes their tests', ['test', 'rules', RULE_TESTS]],
])('promtool %s', async (_, args) => {
  expect(await promtool(args)).toMatchObject({ code: 0, stderr: '', stdout: expect.stringContaining('SUCCESS') });
});

it('has a test that fires each alert, and a section that says what to do', async () => {
  const alerts = (await readYaml(RULES)).groups.flatMap(({ rules }) => rules.flatMap(({ alert }) => alert ?? []));
  const tests = (await readYaml(RULE_TESTS)).tests.flatMap((test) => test.alert_rule_test);
  expect(tests.filter((test) => test.exp_alerts.length).map(({ alertname }) => alertname)).toEqual(alerts);
  const page = await readFile(`${ROOT}docs/alerts.md`, 'utf8');
  expect(page.match(/(?<=^## )Reach\w+/gm).toSorted()).toEqual(alerts.toSorted());
});
