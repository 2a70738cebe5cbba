import { availableParallelism, cpus } from 'node:os';

/** Rows of one shape, in Markdown. */
export function printTable(rows) {
  const columns = Object.keys(rows[0] ?? {});
  const lines = [columns, columns.map(() => '---'), ...rows.map((row) => columns.map((column) => `${row[column]}`))];
  const widths = columns.map((_, index) => Math.max(...lines.map((line) => line[index].length)));
  for (const line of lines) console.log(`| ${line.map((cell, index) => cell.padEnd(widths[index])).join(' | ')} |`);
}

export const printMachine = () =>
  console.log(`${availableParallelism()} cores (${cpus()[0].model}), Node ${process.version}`);
