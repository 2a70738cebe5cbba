import { type Approval, type ApprovalPage, stringifyJson } from '@reach/contracts';
import { GatewayClient } from '../gateway.client.ts';
import type { Options } from './access.commands.ts';
import { printFields, printJson, whoOf, withQuery } from './show.ts';

const pathOf = (id: string) => `/v1/approvals/${encodeURIComponent(id)}`;

/** Looking needs no person, so without a user it is the operator who looks. */
const connect = (options: Options) =>
  options.user === undefined ? GatewayClient.asOperator(options) : GatewayClient.connect(options);

function print(approval: Approval): void {
  const { state, decided_by: decider, by, scope } = approval;
  printFields([
    ['approval', `${approval.approval_id} (${state}${decider === undefined ? '' : ` by ${decider}`})`],
    ['request', `${approval.request_id}, by ${whoOf(approval)}, at ${approval.requested_at}`],
    ['tool', `${approval.tool} (${approval.risk} risk)`],
    ['arguments', stringifyJson(approval.arguments)],
    ['why', approval.reason],
    ['decider', by === 'requester' ? `${approval.user}, to confirm` : `another person, with ${scope}`],
    ['expires', state === 'pending' ? approval.expires_at : undefined],
    ['note', approval.note],
  ]);
}

export async function list(options: Options<{ state: string }>): Promise<void> {
  const gateway = await connect(options);
  const approvals: Approval[] = [];
  let cursor: string | undefined;
  do {
    const path = withQuery('/v1/approvals', { state: options.state, limit: '500', cursor });
    const page = await gateway.send<ApprovalPage>('GET', path);
    approvals.push(...page.approvals);
    cursor = page.next;
  } while (cursor);
  if (options.json) return printJson({ approvals });
  if (!approvals.length)
    console.log(options.state === 'all' ? 'There are no approvals.' : `No approval is ${options.state}.`);
  approvals.forEach((approval, index) => {
    if (index) console.log();
    print(approval);
  });
}

export async function show(id: string, options: Options): Promise<void> {
  (options.json ? printJson : print)(await (await connect(options)).send<Approval>('GET', pathOf(id)));
}

export async function decide(id: string, decision: string, options: Options<{ note?: string }>): Promise<void> {
  if (!options.token && options.user === undefined)
    throw new Error("A person decides: give that person's --token, or --agent, --user and --role.");
  const gateway = await GatewayClient.connect(options);
  (options.json ? printJson : print)(
    await gateway.send<Approval>('POST', pathOf(id), { decision, note: options.note }),
  );
}
