import { SERVICES } from '@reach/contracts';
import { rm } from 'node:fs/promises';
import { GRACE_MS } from '../../apps/cli/src/node/stop-on-signal.ts';
import { CRD_FOLDERS } from '../../deploy/local/programs.js';
import { deskFiles } from '../support/desk.ts';
import { cli, ROOT } from '../support/processes.ts';
import { until } from '../support/waiting.ts';
import { scratchFolder, writeFiles } from '../support/workspace.ts';
import { kubectl, objectsIn, ofKind, outputOf, render, strimzi } from './support/kubectl.ts';

const FOLDERS = ['base', 'overlays/production', 'overlays/compact', 'example'];

const dryRun = (text: string) =>
  kubectl(['apply', '--dry-run=server', '--validate=strict', '--warnings-as-errors', '-f', '-'], text);

let workspace;
beforeAll(async () => {
  workspace = await scratchFolder();
  const own = { roles: ['user'], results: 'own' };
  await writeFiles(workspace, {
    ...deskFiles('https://shop.example.com', { agents: { Night_Shift: own, 'night-shift': own } }),
    ...deskFiles('https://shop.example.com', { tenant: 'odd-' }),
  });
  await until('the API server', async () => (await kubectl(['get', '--raw', '/readyz'])).code === 0);
  await outputOf(kubectl(['apply', '-f', `${ROOT}k8s/common/namespace.yaml`]));
  await outputOf(kubectl(['apply', '--server-side', ...CRD_FOLDERS.flatMap((path) => ['-f', path])]));
  await until('the schemas', () => outputOf(kubectl(['wait', '--for=condition=Established', 'crd', '--all'])));
});
afterAll(() => rm(workspace, { recursive: true }));

describe.each(FOLDERS)('%s', (folder) => {
  let text, objects;
  beforeAll(async () => (objects = objectsIn((text = await render(folder)))));

  it('is taken by the API server, under the restricted profile', async () => {
    const { code, stdout, stderr } = await dryRun(text);
    expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
    expect(stdout.match(/\(server dry run\)/g)).toHaveLength(objects.length);
    expect(ofKind(objects, 'Secret')).toEqual([]);
  });

  it('runs every service once, with a disruption budget and time to finish a write', () => {
    const pods = ofKind(objects, 'Deployment').map(({ spec }) => spec.template);
    const served = pods.flatMap(({ spec }) => spec.containers[0].args.slice(1));
    expect(served.flatMap((name) => (name === 'all' ? SERVICES : name)).sort()).toEqual(SERVICES.toSorted());
    for (const { metadata, spec } of pods) {
      const selects = (labels) => Object.entries(labels).every(([name, value]) => metadata.labels[name] === value);
      const [{ lifecycle, args }] = spec.containers;
      expect(spec.terminationGracePeriodSeconds - lifecycle.preStop.sleep.seconds).toBeGreaterThan(GRACE_MS / 1000);
      const budgets = ofKind(objects, 'PodDisruptionBudget');
      expect(budgets.filter((budget) => selects(budget.spec.selector.matchLabels))).toHaveLength(1);
      expect(selects(ofKind(objects, 'Service')[0].spec.selector)).toBe(['gateway', 'all'].includes(args[1]));
    }
  });
});

it("takes the topics and users that reach strimzi prints, also for names that Kubernetes doesn't allow", async () => {
  const text = `${await strimzi()}---\n${await strimzi(workspace)}`;
  expect(await dryRun(text)).toMatchObject({ code: 0, stderr: '' });
  const topics = ofKind(objectsIn(text), 'KafkaTopic').map(({ spec }) => spec.topicName);
  expect(topics).toEqual(expect.arrayContaining(['reach.acme.results.Night_Shift', 'reach.odd-.requests']));
});

it.each([
  ['a pod that may gain privileges', 'allowPrivilegeEscalation: false', 'allowPrivilegeEscalation: true', 'restricted'],
  ["a field that KEDA doesn't have", 'minReplicaCount', 'leastReplicas', 'leastReplicas'],
  ["a value that Strimzi doesn't have", 'type: scram-sha-512', 'type: scram', 'Unsupported value'],
])('would notice %s', async (_, right, wrong, complaint) => {
  const { code, stderr } = await dryRun((await render('example')).replace(right, wrong));
  expect(code).not.toBe(0);
  expect(stderr).toContain(complaint);
});

it.each([
  [['--tenant', 'acme'], 'needs the workspace'],
  [['WORKSPACE', '--tenant', 'globex'], 'no tenant "globex"'],
  [['--replicas', 'three'], 'replicas'],
  [['--prefix', 'a.b'], 'prefix'],
])('refuses reach strimzi %j', async (args, complaint) => {
  const answer = await cli(['strimzi', ...args.map((arg) => arg.replace('WORKSPACE', workspace))]);
  expect(answer).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining(complaint) });
});
