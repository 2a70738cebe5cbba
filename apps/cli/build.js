// Bundles the workspace's own code into dist/. Libraries stay in node_modules.
import { transformFile } from '@swc/core';
import { build } from 'esbuild';
import { rm } from 'node:fs/promises';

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

await rm('dist', { recursive: true, force: true });
await build({
  entryPoints: { reach: 'apps/cli/src/reach.ts', 'embedding-worker': 'libs/search/src/embeddings/embedding-worker.ts' },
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
