import { parseAllDocuments } from 'yaml';
import { cli, exec, ROOT } from '../../support/processes.ts';

export function kubectl(args: string[], input?: string) {
  const config = process.env.LOCAL_KUBECONFIG;
  if (!config) throw new Error('This needs its own API server: use npm run test:k8s.');
  return exec('kubectl', ['--kubeconfig', config, '--cache-dir', `${config}.cache`, ...args], { input });
}

export async function outputOf(running: ReturnType<typeof exec>): Promise<string> {
  const { code, stdout, stderr } = await running;
  if (code !== 0) throw new Error(stderr);
  return stdout;
}

export const objectsIn = (text: string) => parseAllDocuments(text).map((document) => document.toJS());
export const ofKind = (objects, kind: string) => objects.filter((object) => object.kind === kind);

export const render = (folder: string) => outputOf(kubectl(['kustomize', `${ROOT}k8s/${folder}`]));
export const strimzi = (...args: string[]) => outputOf(cli(['strimzi', ...args]));
