import { Injectable } from '@nestjs/common';
import { objectionToCaller, type Revision, Switches } from '@reach/catalog';
import type { Caller } from '@reach/contracts';
import { oncePer } from '@reach/runtime';
import { best, LexicalIndex, spellOut } from '@reach/search';
import { BackendNews } from '@reach/status';
import type { Found } from './found.ts';

const indexOf = oncePer(
  ({ tools }: Revision) =>
    new LexicalIndex(
      tools.map(({ name, manifest }) => [spellOut(name), manifest.description, ...manifest.examples].join(' ')),
    ),
);

/** Finds the tools for a text, among those that the caller may use and that are up. */
@Injectable()
export class ToolFinder {
  constructor(
    private readonly switches: Switches,
    private readonly news: BackendNews,
  ) {}

  async find(revision: Revision, caller: Caller, text: string, limit = 8): Promise<Found> {
    const usable = revision.tools.map(
      (tool) =>
        !objectionToCaller(tool, caller) && !this.switches.objectionTo(tool, caller.agent) && this.news.isHealthy(tool),
    );
    const scores = indexOf(revision)
      .scores(text)
      .map((score, at) => (usable[at] ? score : 0));
    const candidates = best(scores, limit).map((at) => ({
      tool: revision.tools[at]!,
      score: scores[at]!,
      reasons: ['words'],
    }));
    const [first, second] = candidates;
    const isSure = first && first.score > 1.5 * (second?.score ?? 0);
    return { candidates, match: first ? (isSure ? 'sure' : 'unsure') : 'none', degraded: false };
  }
}
