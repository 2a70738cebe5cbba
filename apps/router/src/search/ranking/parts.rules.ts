import { termsOf } from '@reach/search';

const MAX_PARTS = 4;
const MIN_TERMS = 2;

const JOINT =
  /(?<=[.?!;])\s+|[\n。？！；]|,?\s\b(?:and(?: also| then)?|as well as|then|also|plus)\b\s|[，,]?(?:并且|然后|同时|另外|此外|以及|顺便)|[，,](?:并|再|还有?)/i;

/** The several things that a request may ask for. Empty if it is all of a piece. */
export function partsOf(text: string): string[] {
  const parts = text
    .split(JOINT)
    .map((part) => part.trim())
    .filter((part) => termsOf(part).length >= MIN_TERMS);
  if (parts.length < 2) return [];
  // Each part costs an embedding, so neighbours join when there are many.
  const size = Math.ceil(parts.length / MAX_PARTS);
  return Array.from({ length: Math.ceil(parts.length / size) }, (_, at) =>
    parts.slice(at * size, (at + 1) * size).join(' '),
  );
}
