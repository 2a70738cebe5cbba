import * as fc from 'fast-check';
import { parseAllDocuments, stringify } from 'yaml';
import { outlineOfTree, outlinesOfText } from './yaml-outline.ts';
import { YamlText } from './yaml-text.ts';

const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 4 },
    fc.oneof(fc.integer(), fc.constantFrom('a', 'two words', 'a: b', '', '订单😀', true, null)),
    fc.array(tie('value'), { maxLength: 4 }),
    fc.dictionary(fc.constantFrom('a', 'b', '200', 'x y', 'k: v', '名'), tie('value'), { noNullPrototype: true }),
  ),
}));

const pathsIn = (root): string[][] => [
  [],
  ...Object.entries(typeof root === 'object' && root ? root : {}).flatMap(([key, child]) =>
    pathsIn(child).map((path) => [key, ...path]),
  ),
];

it('finds each part on the same line with either parser', async () => {
  const style = fc.constantFrom('block', 'flow');
  await fc.assert(
    fc.property(
      fc.array(value, { minLength: 1, maxLength: 3 }),
      style,
      fc.constantFrom('\n', '\r\n'),
      (values, collectionStyle, end) => {
        // A collection that occurs twice is written as an alias.
        const roots = values.map((one) => ({ first: one, again: [one] }));
        const text = roots
          .map((root) => `# note\n---\n${stringify(root, { collectionStyle, lineWidth: 20 })}`)
          .join('')
          .replaceAll('\n', end);
        const lineIn = (outline, path) =>
          text.slice(0, path.reduce((at, step) => at.part(step), outline).offset).split('\n').length;
        const [quick, trees] = [outlinesOfText(text), parseAllDocuments(text).map((one) => outlineOfTree(one))];
        roots.forEach((root, index) => {
          const linesIn = (outlines) => pathsIn(root).map((path) => lineIn(outlines[index], path));
          expect(linesIn(quick)).toEqual(linesIn(trees));
        });
      },
    ),
  );
});

it('gives the line of the deepest part that is there, also after an empty document', () => {
  const text = new YamlText('---\n---\n- name: a\n-\n- name: b\n  http:\n    path: /b\n');
  const paths = [[2, 'http', 'path'], [2, 'http', 'method', 'path'], [1, 'name'], [7]];
  expect(paths.map((path) => text.lineOf(1, path))).toEqual([7, 6, 3, 3]);
});
