import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { exec, ROOT } from '../support/processes.ts';
import { scratchFolder } from '../support/workspace.ts';

const INSTALL_MS = 600_000;
const OLD_NODE = `node-${process.platform}-${process.arch}`;
const folders = [];
afterAll(() => Promise.all(folders.map((folder) => rm(folder, { recursive: true }))));

async function run(folder, command, ...args) {
  const { code, stdout, stderr } = await exec(command, args, { cwd: folder });
  if (code) throw new Error(`${command} ${args.join(' ')} failed:\n${stdout}${stderr}`);
  return stdout;
}

const IMPORTS_CLIENT = `import { ReachClient } from 'agent-reach/client';
  import { readFileSync } from 'node:fs';
  console.log(ReachClient.name, readFileSync('node_modules/agent-reach/dist/types/libs/client/src/index.d.ts', 'utf8'));`;
const importClient = (folder) => run(folder, process.execPath, '--input-type=module', '-e', IMPORTS_CLIENT);

async function projectWith(source) {
  const folder = await scratchFolder();
  folders.push(folder);
  await writeFile(
    join(folder, 'package.json'),
    JSON.stringify({ private: true, allowScripts: { 'agent-reach': true } }),
  );
  await run(folder, 'npm', 'install', '--no-audit', '--no-fund', '--allow-git=all', ...(await source(folder)));
  return folder;
}

const packed = async (folder) => [
  (await run(folder, 'npm', 'pack', '--silent', '--ignore-scripts', ROOT)).trim().split('\n').at(-1),
];

it(
  'runs the demo when installed from npm pack, and tells an older Node what it needs',
  async () => {
    const folder = await projectWith(async (folder) => [...(await packed(folder)), `${OLD_NODE}@24`]);
    const reach = 'node_modules/.bin/reach';
    expect(await run(folder, process.execPath, reach, 'demo')).toContain("The shop's own books");
    expect(await importClient(folder)).toMatch(/^ReachClient .*connectKafka/s);
    const old = await exec(join(folder, 'node_modules', OLD_NODE, 'bin/node'), [reach, 'demo'], { cwd: folder });
    expect([old.code, old.stderr]).toEqual([
      1,
      expect.stringMatching(/^reach needs Node.js 26 or later, and this is v24/),
    ]);
  },
  INSTALL_MS,
);

it(
  'runs the demo when installed from a git URL',
  async () => {
    const commit = (await run(ROOT, 'git', 'rev-parse', 'HEAD')).trim();
    const folder = await projectWith(async () => [`git+${pathToFileURL(ROOT).href}#${commit}`]);
    expect(await run(folder, process.execPath, 'node_modules/.bin/reach', 'demo')).toContain("The shop's own books");
    expect(await importClient(folder)).toMatch(/^ReachClient .*connectKafka/s);
  },
  INSTALL_MS,
);
