import { readTool, takes } from './workspace.ts';

const ACTIONS = {
  get: 'read the details of',
  list: 'list each recent',
  create: 'add a new',
  update: 'change an existing',
  delete: 'remove',
  export: 'download a copy of',
  approve: 'sign off on',
  archive: 'put away an old',
  share: 'give a colleague access to',
  restore: 'bring back a deleted',
};
const THINGS =
  'invoice order ticket contract report customer supplier shipment payment budget campaign project employee asset meeting survey quote licence incident template'.split(
    ' ',
  );
const TEAMS =
  'sales legal finance support marketing warehouse security research design travel payroll facilities training purchasing fleet retail factory clinic library hotel farm studio museum airport harbour'.split(
    ' ',
  );

const text = (description: string) => ({ type: 'string', description });

/** Up to 5,000 tools of a usual size that share most of their words, each with a request that it serves. */
export const manyTools = (count: number) =>
  TEAMS.flatMap((team) =>
    THINGS.flatMap((thing) =>
      Object.entries(ACTIONS).map(([action, words]) => ({
        request: `Could you ${words} ${thing} 4711 for our ${team} people before Friday?`,
        tool: readTool(`${team}.${thing}.${action}`, {
          description: `Use to ${words} ${thing} in the ${team} system. Returns the ${thing} with its owner and status.`,
          ...takes({
            id: text(`The identifier of the ${thing}, as shown in the ${team} system`),
            since: { ...text('Only consider changes made on or after this day'), format: 'date' },
            status: { ...text(`The stage that the ${thing} is in`), enum: ['draft', 'open', 'closed'] },
            note: text('A comment that is kept in the history'),
          }),
        }),
      })),
    ),
  ).slice(0, count);

export const jsonLines = (rows: unknown[]) => rows.map((row) => JSON.stringify(row)).join('\n');
