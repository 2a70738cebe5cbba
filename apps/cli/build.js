// Bundles the workspace's own code into dist/. Libraries stay in node_modules.
import { transformFile } from '@swc/core';
import { build } from 'esbuild';
import { rm } from 'node:fs/promises';
import { basename } from 'node:path';
import manifest from '../../package.json' with { type: 'json' };
import { buildConsole } from '../console/build.js';
import { sourceOf, writeDeclarations } from './declarations.js';

const workspaceOnly = {
  name: 'workspace-only',
  setup(bundle) {
    bundle.onResolve({ filter: /^[^./]/ }, ({ path, kind }) =>
      kind === 'entry-point' || path.startsWith('@reach/') ? undefined : { external: true },
    );
    // esbuild drops the decorator metadata that Nest injects by.
    bundle.onLoad({ filter: /\.ts$/ }, async ({ path }) => ({
      contents: (await transformFile(path, { sourceMaps: 'inline' })).code,
    }));
  },
};

// What users import, such as agent-reach/client. Each entry's `types` says where its source is.
const libraries = Object.values(manifest.exports ?? {})
  .filter(({ types }) => types)
  .map((entry) => ({ in: sourceOf(entry.types), out: basename(entry.default, '.js') }));

await rm('dist', { recursive: true, force: true });
const page = buildConsole('dist/console');
await build({
  entryPoints: [
    { in: 'apps/cli/src/reach.ts', out: 'reach' },
    { in: 'libs/search/src/embeddings/embedding-worker.ts', out: 'embedding-worker' },
    ...libraries,
  ],
  outdir: 'dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node24',
  sourcemap: true,
  sourcesContent: false,
  plugins: [workspaceOnly],
});
await Promise.all([page, writeDeclarations(libraries.map((library) => library.in))]);
