import { numberParameters } from './sql.rules.ts';

it('numbers each name once', () => {
  expect(numberParameters('SELECT :b, :a::int, (:b); -- the end')).toEqual({
    text: 'SELECT $1, $2::int, ($1) -- the end',
    names: ['b', 'a'],
  });
});

it.each([
  `SELECT ':a', 'it''s :a', "x:a", E'\\' :a', $$ :a $$, $t$ $$ :a $t$`,
  'SELECT list[1:n], x::text -- :a\n /* :a */',
  "SELECT ';'; SELECT 2",
])('leaves %s as it is', (text) => expect(numberParameters(text)).toEqual({ text, names: [] }));
