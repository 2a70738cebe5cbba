import { Revision } from '@reach/catalog';
import { TenantDefinition } from '@reach/contracts';
import { countTokens } from '@reach/runtime';
import { listCompactly } from './listing.rules.ts';

const manifest = (name, description) => ({
  name,
  description,
  version: '1.0.0',
  category: 'read',
  auth_scopes: [],
  backend: 'main',
  input_schema: { type: 'object' },
});
const toolsOf = (tools) =>
  new Revision('acme', 'draft', TenantDefinition.parse({ settings: {}, backends: {}, tools })).tools;
const many = (nameOf) =>
  toolsOf(Array.from({ length: 1000 }, (_, at) => manifest(nameOf(at), 'Use to do a small job.')));

it('groups names that are too many to list', () => {
  const { index } = listCompactly(
    many((at) => `${at % 4 ? 'order' : 'stock'}.job_${at}`),
    [],
    [],
  );
  expect(index.split('\n').slice(1, 3)).toEqual(['order.* (750 tools)', 'stock.* (250 tools)']);
});

it('counts the names that fit in no way', () => {
  const lines = listCompactly(
    many((at) => `job${at}`),
    [],
    [],
  ).index.split('\n');
  expect(lines.at(-1)).toBe(`and ${1000 - lines.filter((line) => line.startsWith('job')).length} more`);
  expect(countTokens(lines.join('\n'))).toBeLessThan(2000);
});

it('defines a large tool if it is pinned, but not for being frequent', () => {
  const tools = [...toolsOf([manifest('large', 'word '.repeat(5000))]).slice(0, 1), ...many((at) => `job${at}`)];
  expect(listCompactly(tools, [], tools.slice(0, 2)).full.slice(2)).toEqual(['job0']);
  expect(listCompactly(tools, ['large'], []).full.slice(2)).toEqual(['large']);
});
