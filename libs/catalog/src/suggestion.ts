import { closest, distance } from 'fastest-levenshtein';

/** The end of a message about a name that isn't known: the likely one, if there is one. */
export function didYouMean(name: string, known: Iterable<string>): string {
  const nearest = closest(name, [...known]) as string | undefined;
  return nearest && distance(name, nearest) <= Math.max(2, name.length / 3) ? `; did you mean "${nearest}"?` : '';
}
