import { build } from 'esbuild';

/** Bundles the page with its libraries, so that a browser loads nothing from elsewhere. */
export const buildConsole = (outdir) =>
  build({
    entryPoints: ['main.tsx', 'logo.svg'].map((file) => `${import.meta.dirname}/src/${file}`),
    outdir,
    loader: { '.svg': 'copy' },
    bundle: true,
    splitting: true,
    format: 'esm',
    target: 'es2023',
    minify: true,
    charset: 'utf8',
  });
