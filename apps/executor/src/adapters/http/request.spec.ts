import { Revision, unsafePathArguments } from '@reach/catalog';
import { TenantDefinition } from '@reach/contracts';
import * as fc from 'fast-check';
import { readTool } from '../../../../../test/support/workspace.ts';
import { buildRequest } from './request.rules.ts';
import { readBody } from './response.rules.ts';

function toolWith(http, more = {}) {
  const tools = [readTool('t', { http: { method: 'GET', path: '/', ...http }, ...more })];
  return new Revision('acme', '', TenantDefinition.parse({ settings: {}, backends: {}, tools })).tool('t');
}
const request = (http, args) => buildRequest({ tool: toolWith(http), arguments: args });
const post = (body, args) => request({ method: 'POST', body }, args);
const formOf = ({ body, headers }) => new Response(body, { headers }).formData();

const VALUES = ['blue', ['blue', 'black'], { R: 100, G: 200 }];

// The table of style examples in the OpenAPI Specification 3.1.1, with shorter values.
it.each([
  ['path', 'simple', false, 'blue', 'blue,black', 'R,100,G,200'],
  ['path', 'simple', true, 'blue', 'blue,black', 'R=100,G=200'],
  ['path', 'label', false, '.blue', '.blue,black', '.R,100,G,200'],
  ['path', 'label', true, '.blue', '.blue.black', '.R=100.G=200'],
  ['path', 'matrix', false, ';color=blue', ';color=blue,black', ';color=R,100,G,200'],
  ['path', 'matrix', true, ';color=blue', ';color=blue;color=black', ';R=100;G=200'],
  ['query', 'form', false, '?color=blue', '?color=blue,black', '?color=R,100,G,200'],
  ['query', 'form', true, '?color=blue', '?color=blue&color=black', '?R=100&G=200'],
  ['query', 'spaceDelimited', false, '?color=blue', '?color=blue%20black', '?color=R%20100%20G%20200'],
  ['query', 'pipeDelimited', false, '?color=blue', '?color=blue%7Cblack', '?color=R%7C100%7CG%7C200'],
  [
    'query',
    'deepObject',
    true,
    '?color=blue',
    '?color%5B0%5D=blue&color%5B1%5D=black',
    '?color%5BR%5D=100&color%5BG%5D=200',
  ],
])('writes a %s parameter in the style %s, explode %s', (place, style, explode, ...expected) => {
  const http = { path: place === 'path' ? '/{color}' : '/', parameters: { color: { in: place, style, explode } } };
  expect(VALUES.map((color) => request(http, { color }).path.slice(1))).toEqual(expected);
});

it('sends each argument to its own place, under its own name', () => {
  const parameters = {
    id_query: { in: 'query', name: 'id' },
    trace: { in: 'header', name: 'X-Trace' },
    meta: { in: 'header', style: 'json' },
    theme: { in: 'cookie' },
  };
  const http = { method: 'PUT', path: '/a/{id}', parameters, query: { v: '2' }, headers: { Cookie: 'a=b' } };
  expect(
    request(http, { id: 1, id_query: 2, trace: ['a', 'b'], meta: { é: 1 }, theme: 'x; admin=1', big: 2n ** 63n }),
  ).toEqual({
    method: 'PUT',
    path: '/a/1?v=2&id=2',
    headers: {
      accept: 'application/json',
      'content-type': 'application/json',
      'x-trace': 'a,b',
      meta: '{"\\u00e9":1}',
      cookie: 'a=b; theme=x%3B%20admin%3D1',
    },
    body: '{"big":9223372036854775808}',
  });
});

it('keeps the short form: a query for a GET, and a JSON body otherwise', () => {
  expect(request({}, { tag: ['a', 'b'], where: { x: 1 } }).path).toBe('/?tag=a&tag=b&where=%7B%22x%22%3A1%7D');
  expect(request({ method: 'POST' }, {}).body).toBe('{}');
  expect(request({ method: 'DELETE' }, {}).body).toBeUndefined();
  expect(post('none', { a: 1 })).toEqual({ method: 'POST', path: '/?a=1', headers: { accept: 'application/json' } });
});

it('takes a whole body from one argument, and sends none without it', () => {
  expect(post({ argument: 'ops' }, { ops: [1], dry: true })).toMatchObject({ path: '/?dry=true', body: '[1]' });
  expect(post({ argument: 'ops' }, {}).body).toBeUndefined();
  const upload = post({ type: 'image/png', argument: 'file' }, { file: { base64: '/wA=' } });
  expect([upload.headers['content-type'], upload.body.toString('hex')]).toEqual(['image/png', 'ff00']);
});

it('delivers any text unchanged in a query, a form and a multipart body', () =>
  fc.assert(
    fc.asyncProperty(
      fc.oneof(fc.string({ unit: 'grapheme' }), fc.constantFrom('a&b=c#d+e', '\r\n--\r\n')),
      async (text) => {
        expect([...new URL(request({}, { text }).path, 'http://x').searchParams]).toEqual([['text', text]]);
        for (const type of ['application/x-www-form-urlencoded', 'multipart/form-data'])
          expect([...(await formOf(post({ type }, { text })))]).toEqual([['text', text]]);
      },
    ),
  ));

it('sends files last, with their bytes, names and types', async () => {
  const file = { base64: '/wA=', filename: 'a"\r\nb.png', content_type: 'image/png' };
  const form = await formOf(
    post({ type: 'multipart/form-data', fields: { file: { file: true } } }, { file, about: { a: 1 } }),
  );
  const received = form.get('file');
  expect([...form.keys(), form.get('about')]).toEqual(['about', 'file', '{"a":1}']);
  expect([received.name, received.type, [...(await received.bytes())]]).toEqual([file.filename, 'image/png', [255, 0]]);
});

it.each([
  [{ parameters: { a: { in: 'header' } } }, 'x\r\nHost: other'],
  [{ path: '/{a}', parameters: { a: { in: 'path' } } }, ['..']],
  [{ path: '/{a}', parameters: { a: { in: 'path' } } }, []],
  [{ path: '/{a}', parameters: { a: { in: 'path', style: 'label' } } }, '.'],
  [{ parameters: { a: { in: 'query' } } }, { owner: 'someone else' }],
  [{ body: { type: 'multipart/form-data', fields: { a: { file: true } } } }, { base64: 'not base64!' }],
  [{ body: { type: 'image/png', argument: 'a' } }, { text: '', content_type: 'a\nb' }],
])('refuses what %j cannot carry safely: %j', (http, a) => {
  const tool = toolWith(http, { inject: { owner: 'caller.user' } });
  expect(unsafePathArguments(tool, { a }).map(({ path }) => path)).toEqual(['/a']);
});

it('returns bytes that are no text as base64', () => {
  expect(readBody(Buffer.from([255, 0]), 'image/png').body).toEqual({ content_type: 'image/png', base64: '/wA=' });
  expect(readBody(Buffer.from('a,b'), 'application/octet-stream').body).toBe('a,b');
});

it('clears named fields in a body that is one argument, but none that has a value', () => {
  const body = { argument: 'body', clear: 'clear' };
  expect(post(body, { clear: ['a'] })).toMatchObject({ path: '/', body: '{"a":null}' });
  expect(post(body, { body: { a: 1 }, clear: ['a', 'b'] }).body).toBe('{"a":1,"b":null}');
  expect(post(body, { clear: [] }).body).toBeUndefined();
});
