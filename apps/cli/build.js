// Bundles the workspace's own code into dist/, and with the command the packages that it needs to start.
import { transformFile } from '@swc/core';
import { build } from 'esbuild';
import { rm, writeFile } from 'node:fs/promises';
import { basename } from 'node:path';
import manifest from '../../package.json' with { type: 'json' };
import { buildConsole } from '../console/build.js';
import { isBundled, licensesOf } from './bundled-packages.js';
import { sourceOf, writeDeclarations } from './declarations.js';

const workspaceAnd = (takes) => ({
  name: 'workspace',
  setup(bundle) {
    bundle.onResolve({ filter: /^[^./#]/ }, ({ path, kind, importer }) =>
      kind === 'entry-point' || path.startsWith('@reach/') || takes(path, importer) ? undefined : { external: true },
    );
    // esbuild drops the decorator metadata that Nest injects by.
    bundle.onLoad({ filter: /\.ts$/ }, async ({ path }) => ({
      contents: (await transformFile(path, { sourceMaps: 'inline' })).code,
    }));
  },
});

// Importing node:http reads all its getters, which loads Node's own copy of undici. Requiring it does not.
const requiredHttp = {
  name: 'required-http',
  setup(bundle) {
    bundle.onResolve({ filter: /^(node:)?http$/ }, ({ kind }) =>
      kind === 'import-statement' ? { path: 'http', namespace: 'required' } : undefined,
    );
    bundle.onLoad({ filter: /^/, namespace: 'required' }, () => ({
      contents: "module.exports = require('node:http')",
    }));
  },
};

const OPTIONS = {
  outdir: 'dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node26',
  sourcemap: true,
  sourcesContent: false,
};

async function buildCommand() {
  const { metafile } = await build({
    ...OPTIONS,
    entryPoints: [
      { in: 'apps/cli/src/reach.ts', out: 'reach' },
      { in: 'libs/search/src/embeddings/embedding-worker.ts', out: 'embedding-worker' },
    ],
    // Bundled CommonJS code requires Node's own modules.
    banner: {
      js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
    },
    // V8 keeps the source in memory. Names stay, for stack traces.
    minifyWhitespace: true,
    lineLimit: 120,
    legalComments: 'none',
    metafile: true,
    plugins: [requiredHttp, workspaceAnd(isBundled)],
  });
  await writeFile('dist/licenses.txt', licensesOf(Object.keys(metafile.inputs)));
}

// What users import, such as agent-reach/client. Each entry's `types` says where its source is.
const libraries = Object.values(manifest.exports ?? {})
  .filter(({ types }) => types)
  .map((entry) => ({ in: sourceOf(entry.types), out: basename(entry.default, '.js') }));

await rm('dist', { recursive: true, force: true });
await Promise.all([
  buildConsole('dist/console'),
  buildCommand(),
  // These share Nest and zod with the user's own code, so they bundle no package.
  build({ ...OPTIONS, entryPoints: libraries, chunkNames: 'library-[hash]', plugins: [workspaceAnd(() => false)] }),
]);
await writeDeclarations(libraries.map((library) => library.in));
