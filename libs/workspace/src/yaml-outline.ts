import { EVENT_ID, getScalarValue, parseEvents } from 'js-yaml';
import { type Document, isAlias, isMap, isNode, isScalar, isSeq } from 'yaml';

/** Where a value is named in the text: at its key, or else where it starts. An empty value is nowhere. */
export interface Outline {
  offset?: number;
  part(step: string): Outline | undefined;
}

type Parts = Map<string, Outline>;

const outlineOf = (offset: number, parts?: Parts): Outline => ({
  offset: offset < 0 ? undefined : offset,
  part: (step) => parts?.get(step),
});

/** Of each document that `js-yaml` can read. */
export function outlinesOfText(text: string): Outline[] {
  const events = parseEvents(text, {});
  const anchored = new Map<string, Parts | undefined>();
  let at = 0;

  function read(): { offset: number; name?: string; parts?: Parts } | undefined {
    const event = events[at++];
    if (!event || event.type === EVENT_ID.POP) return undefined;
    // Its content, and then its end.
    if (event.type === EVENT_ID.DOCUMENT) return [read(), read()][0];
    const anchor = text.slice(event.anchorStart, event.anchorEnd);
    if (event.type === EVENT_ID.ALIAS) return { offset: event.anchorStart, parts: anchored.get(anchor) };
    if (event.type === EVENT_ID.SCALAR) {
      anchored.delete(anchor);
      return { offset: event.valueStart, name: getScalarValue(text, event) };
    }
    const parts: Parts = new Map();
    anchored.set(anchor, parts);
    for (let node; (node = read());) {
      if (event.type === EVENT_ID.SEQUENCE) parts.set(`${parts.size}`, outlineOf(node.offset, node.parts));
      else parts.set(node.name ?? '', outlineOf(node.offset, read()?.parts));
    }
    return { offset: event.start, parts };
  }

  const documents: Outline[] = [];
  for (let root; (root = read());) documents.push(outlineOf(root.offset, root.parts));
  return documents;
}

/** Of a document that `yaml` has read. */
export function outlineOfTree(document: Document, given: unknown = document.contents, marker = given): Outline {
  return {
    offset: isNode(marker) ? marker.range?.[0] : undefined,
    part(step) {
      const node = isAlias(given) ? given.resolve(document) : given;
      if (isSeq(node)) return node.items[Number(step)] ? outlineOfTree(document, node.items[Number(step)]) : undefined;
      const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && String(key.value) === step) : undefined;
      return pair && outlineOfTree(document, pair.value, pair.key);
    },
  };
}
