import { build } from 'esbuild';
import { readdir, readFile, writeFile } from 'node:fs/promises';

/** The bundled libraries' licences ask to travel with their code. */
async function licencesOf(inputs) {
  const folders = new Set(inputs.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
  const texts = [...folders].map(async (folder) => {
    const file = (await readdir(folder)).find((name) => /^licen[cs]e/i.test(name));
    const { name, license } = JSON.parse(await readFile(`${folder}/package.json`, 'utf8'));
    return `${name} (${license})\n\n${file ? await readFile(`${folder}/${file}`, 'utf8') : ''}`;
  });
  return (await Promise.all(texts)).join('\n\n');
}

/** Bundles the page with its libraries, so that a browser loads nothing from elsewhere. */
export async function buildConsole(outdir) {
  const { metafile } = await build({
    entryPoints: ['main.tsx', 'logo.svg'].map((file) => `${import.meta.dirname}/src/${file}`),
    outdir,
    loader: { '.svg': 'copy' },
    bundle: true,
    splitting: true,
    format: 'esm',
    target: 'es2023',
    minify: true,
    charset: 'utf8',
    metafile: true,
  });
  await writeFile(`${outdir}/licences.txt`, await licencesOf(Object.keys(metafile.inputs)));
}
