import { hash } from 'node:crypto';

const MAX_ALIAS_LENGTH = 64;
const SUFFIX_LENGTH = 8;

/** The name that every model provider accepts. It depends on nothing but the tool's own name, so it never changes. */
export function portableAlias(name: string): string {
  const plain = name.replaceAll('.', '_');
  if (plain.length <= MAX_ALIAS_LENGTH) return plain;
  return `${plain.slice(0, MAX_ALIAS_LENGTH - SUFFIX_LENGTH - 1)}_${hash('sha256', name).slice(0, SUFFIX_LENGTH)}`;
}
