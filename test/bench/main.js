// npm run bench [-- NAME [FILTER]]. Each NAME.bench.ts exports `run`, which returns the rows of a table.
import { readdirSync } from 'node:fs';
import { printMachine, printTable } from './table.js';

const [chosen, filter] = process.argv.slice(2);
const names = readdirSync(import.meta.dirname).flatMap((file) => /^(.*)\.bench\.ts$/.exec(file)?.[1] ?? []);
if (chosen && !names.includes(chosen)) throw new Error(`Choose from ${names.join(', ')}.`);

printMachine();
for (const name of chosen ? [chosen] : names) {
  console.log(`\n## ${name}\n`);
  printTable(await (await import(`./${name}.bench.ts`)).run(filter));
}
