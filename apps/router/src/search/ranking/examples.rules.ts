import type { Findable } from './findable.ts';

const ENOUGH_EXAMPLES = 10;

/** A setting for this tool, between that for a bare description and that for one with enough examples. */
export const byExamples = ({ manifest }: Findable, ends: { bare: number; withExamples: number }): number =>
  ends.bare + (ends.withExamples - ends.bare) * Math.min(1, manifest.examples.length / ENOUGH_EXAMPLES);
