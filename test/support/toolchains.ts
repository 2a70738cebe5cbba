import { join } from 'node:path';
import { exec } from './processes.ts';

async function run(command: string, args: string[], options = {}) {
  const { code, stdout, stderr } = await exec(command, args, options);
  if (code !== 0) throw new Error(`${command} ${args.join(' ')} failed:\n${stdout}${stderr}`);
}

/** A virtual environment in the folder. Resolves with its interpreter. */
export async function installPython(folder: string, requirements: string[]) {
  const python = join(folder, 'venv/bin/python');
  await run('python3', ['-m', 'venv', join(folder, 'venv')]);
  await run(python, [
    '-m',
    'pip',
    'install',
    '--quiet',
    '--no-compile',
    ...requirements.flatMap((file) => ['-r', file]),
  ]);
  return python;
}

/** Resolves with the class path of a Maven project's dependencies. */
export async function installJars(folder: string, pom: string) {
  await run('mvn', [
    '-q',
    '-B',
    '-f',
    pom,
    'dependency:copy-dependencies',
    `-DoutputDirectory=${join(folder, 'jars')}`,
    `-DmarkersDirectory=${folder}`,
  ]);
  return join(folder, 'jars/*');
}

/** Without install scripts, one of which reports to its maker. */
export const installPackages = (folder: string, packages: string[]) =>
  run('npm', ['install', '--prefix', folder, '--ignore-scripts', '--no-audit', '--no-fund', ...packages]);
