import type { Tool } from '@reach/catalog';

export interface Candidate<T = Tool> {
  tool: T;
  /** From 0 to 1, which an exact name gets. */
  score: number;
  /** Why it matched, for people and models to read. */
  reasons: string[];
}

export interface Found<T = Tool> {
  /** Best first. The nearest are given even if none fits. */
  candidates: Candidate<T>[];
  /** `sure`: the first fits and no other comes close. `none`: no tool fits. */
  match: 'sure' | 'unsure' | 'none';
  /** There is an embedding model, but this search had to do without it. */
  degraded: boolean;
}
