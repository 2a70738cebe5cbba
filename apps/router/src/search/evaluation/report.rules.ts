import type { Report } from './metrics.rules.ts';

const ROWS = {
  tools: 'tools',
  in_scope: 'queries with a tool',
  out_of_scope: 'queries without one',
  recall_at_1: 'recall@1 %',
  recall_at_5: 'recall@5 %',
  recall_at_8: 'recall@8 %',
  ndcg_at_5: 'nDCG@5 %',
  none_when_out_of_scope: '"no tool fits" when none does %',
  none_when_in_scope: '"no tool fits" when one does %',
  sure: 'sure %',
  right_when_sure: 'right when sure %',
  p50_ms: 'p50 ms',
  p95_ms: 'p95 ms',
} satisfies Partial<Record<keyof Report, string>>;

const EXAMPLE_CHARACTERS = 70;

function confusionLines({ configuration, confusions }: Report): string[] {
  const lines = confusions.map(
    ({ count, right, found, example }) =>
      `${String(count).padStart(5)}  ${right} taken for ${found}, as in ${JSON.stringify(example.slice(0, EXAMPLE_CHARACTERS))}`,
  );
  return lines.length ? ['', `Most confused (${configuration}):`, ...lines] : [];
}

/** A column for each configuration, and then the tools that each confuses. */
export function formatReports(reports: Report[]): string {
  const keys = Object.keys(ROWS) as (keyof typeof ROWS)[];
  const columns = [
    ['', ...Object.values(ROWS)],
    ...reports.map((report) => [report.configuration, ...keys.map((key) => String(report[key] ?? '-'))]),
  ].map((cells, at) => {
    const width = Math.max(...cells.map(({ length }) => length));
    return cells.map((cell) => (at ? cell.padStart(width) : cell.padEnd(width)));
  });
  const table = ['', ...keys].map((_, row) => columns.map((cells) => cells[row]).join('   '));
  return [...table, ...reports.flatMap(confusionLines)].join('\n');
}
