// Writes the type declarations of what users import into dist/types/, which mirrors the repository.
import { execFileSync } from 'node:child_process';
import { mkdir, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { dirname, join, relative, resolve, sep } from 'node:path';

const TYPES = 'dist/types';

export const sourceOf = (declaration) => relative(TYPES, declaration).replace(/\.d\.ts$/, '.ts');

/** The workspace's own packages aren't installed with the product, so imports of them become paths. */
async function relinkImports(file) {
  const pathTo = (library) => relative(dirname(file), `${TYPES}/libs/${library}/src/index.js`).replaceAll(sep, '/');
  const text = (await readFile(file, 'utf8'))
    .replaceAll(/(['"])@reach\/([a-z-]+)\1/g, (_, quote, library) => quote + pathTo(library) + quote)
    .replaceAll(/^import ['"]@reach\/.*\n/gm, '');
  await writeFile(file, text);
}

export async function writeDeclarations(sources) {
  if (!sources.length) return;
  const project = `${TYPES}/tsconfig.json`;
  const compilerOptions = {
    noEmit: false,
    noCheck: true,
    declaration: true,
    emitDeclarationOnly: true,
    rootDir: resolve('.'),
    outDir: '.',
    // What is found through node_modules would not be written.
    paths: { '@reach/*': [resolve('libs/*/src/index.ts')] },
  };
  const files = sources.map((source) => resolve(source));
  await mkdir(TYPES, { recursive: true });
  await writeFile(project, JSON.stringify({ extends: resolve('tsconfig.base.json'), compilerOptions, files }));
  execFileSync(process.execPath, ['node_modules/ts7/bin/tsc', '-p', project], { stdio: 'inherit' });
  await rm(project);
  const written = (await readdir(TYPES, { recursive: true })).filter((file) => file.endsWith('.d.ts'));
  await Promise.all(written.map((file) => relinkImports(join(TYPES, file))));
}
