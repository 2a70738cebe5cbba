import { didYouMean, isNamedBy } from '@reach/catalog';
import type { Path, Place } from '../finding.ts';
import type { Subject } from './subject.ts';

function checkPatterns({ revision }: Subject, patterns: string[], place: Place | undefined, path: Path): void {
  const names = revision.tools.map(({ name }) => name);
  patterns.forEach((pattern, at) => {
    if (!names.some((name) => isNamedBy([pattern], name)))
      place?.error([...path, at], `${path.join('.')}: "${pattern}" names no tool${didYouMean(pattern, names)}`);
  });
}

function checkDomains(subject: Subject): void {
  const { revision, domains: place } = subject;
  const scopes = Object.values(revision.settings.roles).flatMap((role) => role.scopes);
  for (const [name, { keywords, tools, scope }] of Object.entries(revision.definition.domains)) {
    checkPatterns(subject, tools, place, [name, 'tools']);
    if (subject.settings && scope && !scopes.includes(scope))
      place?.warn(
        [name, 'scope'],
        `no role holds "${scope}", so this domain steers nobody${didYouMean(scope, scopes)}`,
      );
    keywords.forEach((keyword, at) => {
      if (!/[\p{L}\p{N}]/u.test(keyword))
        place?.error([name, 'keywords', at], `the keyword "${keyword}" has no letter or digit, so it matches nothing`);
    });
  }
}

export function checkRouting(subject: Subject): void {
  checkDomains(subject);
  checkPatterns(subject, subject.revision.settings.search.pinned, subject.settings, ['search', 'pinned']);
  for (const { tool, place } of subject.tools) {
    const { examples, not_for: notFor } = tool.manifest;
    notFor.forEach((text, at) => {
      if (examples.includes(text)) place.error(['not_for', at], `"${text}" is both in examples and in not_for`);
    });
  }
}
