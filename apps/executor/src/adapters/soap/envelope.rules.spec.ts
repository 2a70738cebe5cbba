import * as fc from 'fast-check';
import { buildSoapRequest, readSoapAnswer } from './envelope.rules.ts';
import { problemsForXml } from './xml-writer.rules.ts';

const BACKEND = { envelope: '1.1', namespace: 'urn:x', qualified: true };
const build = (args, schema = {}, backend = {}) =>
  buildSoapRequest(
    { ...BACKEND, ...backend },
    { arguments: args, tool: { manifest: { input_schema: schema, soap: { operation: 'Op', action: 'urn:op' } } } },
  );
const read = (body, schema, status = 200) => readSoapAnswer(BACKEND, { status, headers: {}, body }, schema);
const enveloped = (content) => `<e:Envelope xmlns:e="urn:e"><e:Body>${content}</e:Body></e:Envelope>`;
const object = (properties) => ({ type: 'object', properties });

it('reads back what it writes', async () => {
  const pieces = fc.oneof(
    fc.string({ unit: 'grapheme' }),
    fc.constantFrom('&amp;', '&#60;', '&nbsp;', '</text>', '<![CDATA[', ']]>', '<!DOCTYPE', 'a\r\nb'),
  );
  const text = fc.array(pieces).map((parts) => parts.join('').trim());
  const schema = object({
    '@id': { type: 'string' },
    text: { type: 'string' },
    list: { type: 'array', items: object({ n: { type: 'number' }, yes: { type: 'boolean' } }) },
    big: { type: 'integer' },
    none: {},
  });
  const item = fc.record({ n: fc.double({ noNaN: true, min: 1e-9, max: 1e9 }), yes: fc.boolean() });
  const args = fc.record({
    '@id': text,
    text,
    list: fc.array(item),
    big: fc.bigInt(2n ** 53n, 2n ** 70n),
    none: fc.constant(null),
  });
  await fc.assert(
    fc.property(args, (value) => void expect(read(build(value, schema).body, schema).body).toEqual(value)),
  );
});

it("writes elements in the schema's order, and the action as each version has it", () => {
  const schema = object({ first: {}, second: {} });
  expect(build({ second: 1e-7, first: [1, 2] }, schema)).toMatchObject({
    headers: { soapaction: '"urn:op"' },
    body: expect.stringContaining('<Op xmlns="urn:x"><first>1</first><first>2</first><second>0.0000001</second></Op>'),
  });
  expect(build({}, schema, { envelope: 1.2 }).headers).toEqual({
    'content-type': 'application/soap+xml; charset=utf-8; action="urn:op"',
  });
  expect(build({ first: 1 }, schema, { envelope: 'none', qualified: false }).body).toMatch(
    /\?><m:Op xmlns:m="urn:x"><first>1<\/first><\/m:Op>$/,
  );
});

it.each([{ 'a><b': 1 }, { '@xmlns': 'urn:y' }, { a: { 'x:y': 1 } }, { a: [[1]] }, { '@a': {} }, { a: '\ud800' }])(
  'refuses %j',
  (args) => {
    expect(problemsForXml(args)).toHaveLength(1);
  },
);

it('follows references in a schema, also circular ones', () => {
  const part = object({ count: { type: 'integer' }, part: { type: 'array', items: { $ref: '#/$defs/part' } } });
  const schema = { ...part, $defs: { part } };
  const args = { part: [{ part: [], count: 2 }], count: 1 };
  const { body } = build(args, schema);
  expect(body).toContain('<count>1</count><part><count>2</count></part>');
  expect(read(body, schema).body).toEqual(args);
});

it('reads a fault of 1.2, also one sent as a success', () => {
  const fault =
    '<e:Fault><e:Code><e:Value>e:Sender</e:Value><e:Subcode><e:Value>m:NoStock</e:Value></e:Subcode></e:Code>' +
    '<e:Reason><e:Text xml:lang="en">None left</e:Text></e:Reason><e:Detail><sku>7</sku></e:Detail></e:Fault>';
  expect(read(enveloped(fault))).toMatchObject({
    status: 500,
    refusal: 'clean',
    body: { fault: { code: 'Sender', subcode: 'NoStock', message: 'None left', detail: { sku: '7' } } },
  });
});

it('reads a page of HTML inside CDATA, and many entities', () => {
  expect(read(enveloped('<R><a><![CDATA[<!DOCTYPE html>&amp;]]></a></R>')).body).toEqual({ a: '<!DOCTYPE html>&amp;' });
  expect(read(enveloped(`<R><a>${'&lt;&#233;'.repeat(100_000)}</a></R>`)).body.a).toBe('<é'.repeat(100_000));
});

it.each([
  '<html><body>Sign in</body></html>',
  enveloped('<R><a>1</a></R>').slice(0, -30),
  `<!DOCTYPE e [<!ENTITY a "b">]>${enveloped('<R>&a;</R>')}`,
])('finds no answer in %s', (body) => expect(read(body).unusable).toBe('not a SOAP envelope'));
