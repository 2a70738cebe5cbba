import { loadFiles } from '../../../../test/support/loaded-workspace.ts';
import { httpBackend, readTool, takes, tenantFiles, writeTool } from '../../../../test/support/workspace.ts';

async function load(backends, tools, more = {}) {
  const { findings, tenants } = await loadFiles({ ...tenantFiles({ backends, tools }), ...more });
  return {
    errors: findings.filter(({ severity }) => severity === 'error').map(({ message }) => message),
    tenant: tenants.get('acme'),
  };
}

const REPLICA = {
  type: 'sql',
  url: 'postgres://reader@db.example/shop',
  tables: {
    orders: {
      fields: {
        id: { description: 'd', fuzzy: false },
        note: 'd',
        stage: { description: 'd', values: ['paid', 'shipped'] },
      },
    },
    notes: { fields: { id: 'd', tags: 'd' } },
  },
};
const ARGUMENTS = takes(
  { text: { type: 'string' }, stage: { enum: ['paid'] }, stages: { items: { enum: ['paid', 'lost'] } } },
  [],
);
const errorsIn = async (query, match, more) =>
  (await load({ main: REPLICA }, [readTool('q', { ...ARGUMENTS, http: undefined, sql: { query, match }, ...more })]))
    .errors;

describe('the data contract', () => {
  it.each([
    ['SELECT * FROM orders;'],
    ["SELECT o.stage, count(*) AS n FROM orders o WHERE stage IN (:stage, 'shipped') GROUP BY 1 ORDER BY n"],
    [
      'WITH RECURSIVE r(x) AS (SELECT 1 UNION SELECT x + 1 FROM r WHERE x < 3) SELECT x, tag FROM r, notes, unnest(tags) tag',
    ],
    ['SELECT n.* FROM notes n JOIN orders o USING (id) WHERE n.id ILIKE :text', { text: 'starts_with' }],
    ['SELECT extract(year FROM now()), to_json(orders) FROM orders'],
  ])('allows %s', async (query, match = {}) => expect(await errorsIn(query, match)).toEqual([]));

  it.each([
    ['SELECT 1; SELECT 2', 'one SELECT'],
    ['DELETE FROM orders', 'one SELECT'],
    ['WITH gone AS (DELETE FROM orders RETURNING id) SELECT * FROM gone', 'one SELECT'],
    ['SELECT * FROM orders FOR UPDATE', 'one SELECT'],
    ['SELECT FROM WHERE', 'syntax error'],
    ['SELECT * FROM ordes', 'did you mean "orders"'],
    ['SELECT * FROM public.orders', '"public.orders" is not one of'],
    ['SELECT cost FROM orders', '"cost" is not a declared field'],
    ["SELECT * FROM orders WHERE lower(id) LIKE 'a%'", '"id" may not be searched'],
    ['SELECT * FROM orders WHERE id ~ :text', '"id" may not be searched'],
    ["SELECT * FROM orders WHERE note ILIKE '%' || :text", 'sql.match must say'],
    ["SELECT * FROM orders WHERE stage = 'payed'", 'did you mean "paid"'],
    ['SELECT * FROM orders WHERE stage::text = :text', 'needs an enum within: paid, shipped'],
    ['SELECT * FROM orders WHERE stage = ANY (:stages)', 'needs an enum'],
    ['SELECT * FROM orders WHERE note = :txet', 'not an argument'],
    ['SELECT * FROM orders WHERE note = $1', 'write :name'],
  ])('refuses %s', async (query, cause) => expect(await errorsIn(query)).toEqual([expect.stringContaining(cause)]));

  it('refuses a write, and a mask that would hide nothing', async () => {
    expect(await errorsIn('SELECT 1', {}, { category: 'write' })).toEqual([expect.stringContaining('read-only')]);
    expect(await errorsIn('SELECT 1', {}, { mask: { '/note': 'use' } })).toEqual([expect.stringContaining('/rows')]);
  });

  it('refuses a password in the URL without repeating it', async () => {
    const { errors } = await load({ main: { ...REPLICA, url: 'postgres://reader:hunter2@db.example/shop' } }, []);
    expect(errors).toEqual([expect.stringContaining('no password')]);
    expect(errors[0]).not.toContain('hunter2');
  });
});

it("refuses a binding of another type than the backend's, and pagination of a write", async () => {
  const tools = [readTool('a', { soap: { operation: 'Op' } }), writeTool('b', { pagination: { style: 'link' } })];
  expect((await load({ main: httpBackend('http://crm.example') }, tools)).errors).toEqual([
    expect.stringContaining('soap: does not apply'),
    expect.stringContaining('only a read'),
  ]);
});

describe('documents', () => {
  const loadFolder = (folder, files) => load({ main: { type: 'documents', folder } }, [], files);

  it('become part of the definition', async () => {
    const { tenant } = await loadFolder('docs', {
      'acme/docs/a/B.MD': '\uFEFF# One',
      'acme/docs/.draft.md': 'no',
      'acme/docs/c.pdf': 'no',
    });
    expect(tenant.documents).toEqual({ main: { 'a/B.MD': '# One' } });
  });

  it.each([
    ['../other', { 'other/a.md': 'text' }, "inside the tenant's folder"],
    ['missing', {}, 'no Markdown or text file'],
    ['docs', { 'acme/docs/a.txt': Buffer.from('caf\xe9', 'latin1') }, 'not UTF-8'],
    ['docs', { 'acme/docs/a.txt': 'x'.repeat(9 * 2 ** 20) }, 'over 8 MiB'],
  ])('in %s are refused (%#)', async (folder, files, cause) => {
    expect((await loadFolder(folder, files)).errors).toEqual([expect.stringContaining(cause)]);
  });
});
