import { isNamedBy, SEARCH_TOOLS, type Tool } from '@reach/catalog';
import { stringifyJson, type ToolListing } from '@reach/contracts';
import { countTokens, oncePer } from '@reach/runtime';

const BUDGET_SHARE = 0.1;
/** For what a client adds, such as a tool that calls the others by name. */
const RESERVED_TOKENS = 400;
/** A smaller catalog isn't worth squeezing so hard. It gets the budget of this many tools like its own. */
const SMALLEST_CATALOG = 200;
const SUMMARY_WORDS = 10;
const SUMMARY_CHARACTERS = 72;

const HEADING = 'More tools. Get a definition with reach.describe_tool, or find tools with reach.search_tools.';
const ENTRY_POINTS = SEARCH_TOOLS.map(({ manifest }) => manifest.name);

const definitionTokens = oncePer(({ alias, manifest, inputSchema }: Tool) =>
  countTokens(stringifyJson({ name: alias, description: manifest.description, input_schema: inputSchema })),
);

const sum = <T>(items: T[], amount: (item: T) => number) => items.reduce((total, item) => total + amount(item), 0);

function summaryOf(description: string): string {
  const [sentence = ''] = description
    .trim()
    .replace(/^use (this tool |this |it )?to /i, '')
    .split(/\.(?:\s|$)|[。\n]/, 1);
  const words = sentence.split(/\s+/, SUMMARY_WORDS).join(' ');
  const summary = words
    .slice(0, /\p{sc=Han}/u.test(words) ? SUMMARY_CHARACTERS / 3 : SUMMARY_CHARACTERS)
    .toWellFormed();
  return summary.length < sentence.length ? `${summary}…` : summary;
}

// A line's end costs two tokens inside JSON.
const entry = (text: string) => ({ text, tokens: countTokens(text) + 2 });
const lineOf = oncePer(({ name, manifest }: Tool) => entry(`${name}: ${summaryOf(manifest.description)}`));
const nameOf = oncePer(({ name }: Tool) => entry(name));

/** A line each if they fit, else names alone, else as many families of names as fit, the largest first. */
function indexOf(tools: Tool[], budget: number): string[] {
  for (const form of [lineOf, nameOf]) {
    if (sum(tools, (tool) => form(tool).tokens) <= budget) return tools.map((tool) => form(tool).text);
  }
  const families = [...Map.groupBy(tools, ({ name }) => /^[^._-]*[._-]?/.exec(name)?.[0])].sort(
    ([, a], [, b]) => b.length - a.length,
  );
  const lines: string[] = [];
  let [left, unnamed] = [budget, tools.length];
  for (const [start, members] of families) {
    const { text, tokens } = members.length > 1 ? entry(`${start}* (${members.length} tools)`) : nameOf(members[0]!);
    if ((left -= tokens) < 0) return [...lines, `and ${unnamed} more`];
    lines.push(text);
    unnamed -= members.length;
  }
  return lines;
}

/** Fits the tools into a tenth of their tokens. Pinned ones are defined whatever they cost. */
export function listCompactly(tools: Tool[], pinned: string[], frequent: Tool[]): Pick<ToolListing, 'full' | 'index'> {
  const full = new Set([
    ...tools.filter(({ name }) => ENTRY_POINTS.includes(name)),
    ...tools.filter(({ name }) => isNamedBy(pinned, name)),
  ]);
  const budget = BUDGET_SHARE * sum(tools, definitionTokens) * Math.max(1, SMALLEST_CATALOG / tools.length);
  let left = budget - RESERVED_TOKENS - countTokens(HEADING) - sum([...full], definitionTokens);
  // The index keeps at least half.
  const keptForIndex = left / 2;
  for (const tool of frequent) {
    if (full.has(tool) || left - definitionTokens(tool) < keptForIndex) continue;
    full.add(tool);
    left -= definitionTokens(tool);
  }
  const others = tools.filter((tool) => !full.has(tool));
  return {
    full: Array.from(full, ({ name }) => name),
    index: others.length ? [HEADING, ...indexOf(others, left)].join('\n') : '',
  };
}
