import { Problem } from '@reach/contracts';
import * as fc from 'fast-check';
import { decodeRequest, salvageId } from './cloud-event.rules.ts';

const record = (value, headers = {}) => ({ value: Buffer.from(value), header: (name) => headers[name] });
const id = fc.stringMatching(/^[\w-]{1,40}$/);
const data = fc.record({ tool: id, arguments: fc.dictionary(id, fc.string()) });
const attributes = (id) => ({ specversion: '1.0', id, source: 'test', type: 'reach.call' });

it('reads the same request from structured and binary mode', async () => {
  await fc.assert(
    fc.property(id, data, (id, data) => {
      const headers = Object.fromEntries(Object.entries(attributes(id)).map(([name, value]) => [`ce_${name}`, value]));
      const structured = decodeRequest(record(JSON.stringify({ ...attributes(id), data })));
      expect(decodeRequest(record(JSON.stringify(data), headers))).toEqual(structured);
      expect(structured).toMatchObject({ id, data: { tool: data.tool } });
    }),
  );
});

it('refuses an event with any field broken with a Problem, or reads it', async () => {
  const field = fc.constantFrom('specversion', 'id', 'source', 'type', 'data');
  await fc.assert(
    fc.property(field, fc.jsonValue(), (name, value) => {
      try {
        return (
          decodeRequest(record(JSON.stringify({ ...attributes('a'), data: { tool: 't' }, [name]: value }))).id.length >
          0
        );
      } catch (error) {
        return error instanceof Problem && error.message.includes(name);
      }
    }),
  );
});

it("salvages a cut event's own id, never one from its arguments", async () => {
  await fc.assert(
    fc.property(id, fc.nat(200), (id, length) => {
      const text = JSON.stringify({ ...attributes(id), data: { tool: 't', arguments: { id: '<inner>' } } });
      const isWhole = text.slice(0, length).includes(`"id":"${id}"`);
      expect(salvageId(record(text.slice(0, length)))).toBe(isWhole ? id : undefined);
    }),
  );
  expect(salvageId(record('{"data": {"arguments": {"id": "inner"'))).toBeUndefined();
});
