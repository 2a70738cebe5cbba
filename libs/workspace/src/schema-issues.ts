import { echo } from '@reach/catalog';
import { stringifyJson } from '@reach/contracts';
import type { z } from 'zod';
import type { Path } from './finding.ts';

const PLAIN_TYPES: Record<string, string> = {
  object: 'a mapping',
  record: 'a mapping',
  array: 'a list',
  int: 'a whole number',
};

function explain(issue: z.core.$ZodIssue): string {
  if (issue.code === 'invalid_key') return issue.issues.map(({ message }) => `the name ${message}`).join('; ');
  if (issue.input === undefined) return 'is required';
  const found = `, but is ${issue.input === null ? 'empty' : stringifyJson(echo(issue.input))}`;
  if (issue.code === 'invalid_value') return `must be one of ${issue.values.map(String).join(', ')}${found}`;
  if (issue.code === 'invalid_type' && !issue.message.startsWith('must')) {
    return `must be ${PLAIN_TYPES[issue.expected] ?? `a ${issue.expected}`}${found}`;
  }
  // A URL that is refused may hold a password.
  return issue.code === 'invalid_format' && issue.format === 'regex' ? issue.message + found : issue.message;
}

/** Zod's issues as sentences, each with the path that gives its line. */
export function explainIssues(issues: z.core.$ZodIssue[]): { path: Path; message: string }[] {
  return issues.flatMap((issue) => {
    const where = issue.path.map(String).join('.');
    if (issue.code !== 'unrecognized_keys')
      return { path: issue.path, message: `${where || 'this entry'}: ${explain(issue)}` };
    return issue.keys.map((key) => ({
      path: [...issue.path, key],
      message: `unknown key "${key}"${where && ` in ${where}`}`,
    }));
  });
}
