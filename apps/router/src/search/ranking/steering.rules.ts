import { isNamedBy } from '@reach/catalog';
import type { Domains } from '@reach/contracts';
import { wordsOf } from '@reach/search';
import type { Findable } from './findable.ts';

/** A reason besides its score to bring a tool forward. */
export interface Steer {
  /** The share of the way to a full score that it gains. */
  lift: number;
  reason: string;
}

const LIFT = { name: 0.9, firstDomain: 0.3, otherDomain: 0.15 };

const NAME_LIKE = /[A-Za-z][\w.-]*/g;
/** A tool called `search` is not named by every sentence with that word. */
const NO_PLAIN_WORD = /[\d_.]|[a-z][A-Z]/;

const phraseOf = (text: string) => ` ${wordsOf(text).join(' ')} `;

/** Finds the tools that a text names, or whose domains' keywords it has. Tools are given by their positions. */
export class Steering {
  private readonly names = new Map<string, number>();
  private readonly domains;

  constructor(tools: Findable[], domains: Domains) {
    // Later entries win, so a name in its own case is never taken for another's.
    tools.forEach(({ name, alias }, at) => this.names.set(alias.toLowerCase(), at).set(name.toLowerCase(), at));
    tools.forEach(({ name, alias }, at) => this.names.set(alias, at).set(name, at));
    this.domains = Object.entries(domains)
      .map(([name, domain]) => ({
        ...domain,
        name,
        phrases: domain.keywords.map(phraseOf),
        members: tools.flatMap((tool, at) => (isNamedBy(domain.tools, tool.name) ? [at] : [])),
      }))
      .sort((a, b) => b.priority - a.priority);
  }

  named(word: string): number | undefined {
    return this.names.get(word) ?? this.names.get(word.toLowerCase());
  }

  steers(text: string, scopes: ReadonlySet<string> | undefined, accepts: (at: number) => boolean): Map<number, Steer> {
    const steers = new Map<number, Steer>();
    const said = this.domains.length ? phraseOf(text) : '';
    let firstPriority: number | undefined;
    for (const { name, keywords, phrases, members, scope, priority } of this.domains) {
      const keyword = keywords[phrases.findIndex((phrase) => said.includes(phrase))];
      if (keyword === undefined || (scope && scopes?.has(scope) === false)) continue;
      for (const at of members.filter((member) => !steers.has(member) && accepts(member))) {
        const lift = priority === (firstPriority ??= priority) ? LIFT.firstDomain : LIFT.otherDomain;
        steers.set(at, { lift, reason: `the keyword "${keyword}" of the domain ${name}` });
      }
    }
    for (const [token] of text.matchAll(NAME_LIKE)) {
      const word = token.slice(0, token.split('').findLastIndex((character) => !'.-'.includes(character)) + 1);
      const at = NO_PLAIN_WORD.test(word) ? this.named(word) : undefined;
      if (at !== undefined && accepts(at)) steers.set(at, { lift: LIFT.name, reason: 'its name' });
    }
    return steers;
  }
}
