// npm run bench [-- NAME [FILTER]]. Each NAME.bench.ts exports `run`, which returns the rows of a table.
import { readdirSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';

const [chosen, filter] = process.argv.slice(2);
const names = readdirSync(import.meta.dirname).flatMap((file) => /^(.*)\.bench\.ts$/.exec(file)?.[1] ?? []);
if (chosen && !names.includes(chosen)) throw new Error(`Choose from ${names.join(', ')}.`);

console.log(`${availableParallelism()} cores (${cpus()[0].model}), Node ${process.version}`);
for (const name of chosen ? [chosen] : names) {
  console.log(`\n## ${name}\n`);
  const rows = await (await import(`./${name}.bench.ts`)).run(filter);
  const columns = Object.keys(rows[0] ?? {});
  const lines = [columns, columns.map(() => '---'), ...rows.map((row) => columns.map((column) => `${row[column]}`))];
  const widths = columns.map((_, index) => Math.max(...lines.map((line) => line[index].length)));
  for (const line of lines) console.log(`| ${line.map((cell, index) => cell.padEnd(widths[index])).join(' | ')} |`);
}
