import type { Revision, Tool } from '@reach/catalog';
import { oncePer } from '@reach/runtime';
import { knownId } from './binding.rules.ts';
import type { Situation } from './decision.ts';
import { idsFrom, isListedKind, itemMeant } from './listing.rules.ts';
import { parametersOf } from './parameters.rules.ts';
import { refersBack } from './speech.rules.ts';
import { fits, normalise, spellingsIn } from './values.rules.ts';

/** Each is tried against every pattern in the catalog. */
const MAX_CODES = 50;
const MAX_TOOLS_PER_SUBJECT = 50;

/** The tools that take each kind of id, by its pattern and by its name. */
const toolsById = oncePer(({ tools }: Revision) => {
  const byPattern = new Map<string, { pattern: RegExp; tools: Tool[] }>();
  const byName = new Map<string, Tool[]>();
  for (const tool of tools.filter(({ isBuiltIn }) => !isBuiltIn)) {
    for (const { name, pattern } of parametersOf(tool).filter(({ isId }) => isId)) {
      if (pattern)
        byPattern.getOrInsertComputed(pattern.source, () => ({ pattern, tools: [] as Tool[] })).tools.push(tool);
      byName.getOrInsertComputed(name, () => []).push(tool);
    }
  }
  return { byPattern: [...byPattern.values()], byName };
});

/** The tools whose patterns fit an id in the text. */
export const toolsForNamedId = oncePer(({ text, revision, mayUse }: Situation): Tool[] => {
  const codes = spellingsIn(normalise(text)).slice(0, MAX_CODES).flat();
  const kinds = toolsById(revision).byPattern.filter(({ pattern }) => codes.some(({ value }) => fits(value, pattern)));
  return [...new Set(kinds.flatMap(({ tools }) => tools))].filter(mayUse);
});

const toolsTaking = (names: string[], { revision, mayUse }: Situation) =>
  [...new Set(names.flatMap((name) => toolsById(revision).byName.get(name) ?? []))].filter(mayUse);

function toolsForListedItem(situation: Situation): Tool[] {
  const listing = situation.conversation?.listing;
  const item = listing && itemMeant(situation.text, listing);
  if (!item) return [];
  const names = [...toolsById(situation.revision).byName.keys()].filter(
    (name) => Object.hasOwn(item, name) || isListedKind(name, listing),
  );
  return toolsTaking(names, situation).filter((tool) => Object.keys(idsFrom(item, listing, tool)).length > 0);
}

/** The tools for an id that the text gives or picks; or else, if it points back, for what was last spoken of. */
export function toolsForSubject(situation: Situation): Tool[] {
  const { text, conversation, recalled, found } = situation;
  const given = [toolsForNamedId(situation), toolsForListedItem(situation)].find((tools) => tools.length);
  if (given) return given;
  if (!refersBack(text) && found.match !== 'unsure') return [];

  const latest = [
    Object.keys(conversation?.last?.arguments ?? {}),
    ...(recalled?.entities ?? []).map(({ names }) => names),
  ];
  const tools =
    latest
      .values()
      .map((names) => toolsTaking(names, situation))
      .find((some) => some.length) ?? [];
  const isKnown = (tool: Tool) =>
    parametersOf(tool).every((one) => !one.required || !one.isId || knownId(situation, tool, one) !== undefined);
  const isFound = (tool: Tool) => found.candidates.some((one) => one.tool === tool);
  // Among very many tools for one kind of id, only search can tell.
  return (refersBack(text) && tools.length <= MAX_TOOLS_PER_SUBJECT ? tools : tools.filter(isFound)).filter(isKnown);
}
