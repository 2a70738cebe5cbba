import { isoTime, type ShownRevocation, type Stop, type Stops, type UsageReport } from '@reach/contracts';
import { withKey } from '../sign-token.ts';
import type { Options } from './access.commands.ts';
import { asAuditor } from './audit.ts';
import { printFields, printJson, printLine, whoOf, withQuery } from './show.ts';

export async function usage(options: Options<{ session?: string }>): Promise<void> {
  const { agent, user, session } = options;
  const report = await (
    await asAuditor(options)
  ).send<UsageReport>('GET', withQuery('/v1/usage', { agent, user, session }));
  if (options.json) return printJson(report);
  printFields(
    report.usage.map(({ rule, used, limit, resets_at: resets }) => [
      rule,
      `${used}${limit === undefined ? '' : ` of ${limit}`}${resets ? `, until ${resets}` : ''}`,
    ]),
  );
}

const describe = (stop: Stop) => `${whoOf(stop)} in "${stop.domain}", after ${stop.reason}`;

export async function listStops(options: Options): Promise<void> {
  const { stops } = await (await asAuditor(options)).send<Stops>('GET', '/v1/stops');
  if (options.json) return printJson({ stops });
  if (!stops.length) console.log('No stop-loss is in force.');
  for (const stop of stops) printLine(`${describe(stop)}, until ${stop.until}`);
}

export async function resetStops(agent: string, options: Options<{ domain?: string }>): Promise<void> {
  const path = withQuery(`/v1/stops/${encodeURIComponent(agent)}`, { user: options.user, domain: options.domain });
  const { stops } = await (await asAuditor(options)).send<Stops>('DELETE', path);
  if (options.json) return printJson({ stops });
  for (const stop of stops) printLine(`Reset: ${describe(stop)}`);
}

export async function revoke(kind: string, subject: string, options: Options<{ reason?: string }>): Promise<void> {
  const body = { [kind]: subject, reason: options.reason };
  const revocation = await (await asAuditor(options)).send<ShownRevocation>('POST', '/v1/revocations', body);
  if (options.json) return printJson(revocation);
  printLine(
    kind === 'token' ? 'The token is revoked.' : `The tokens issued so far for the ${kind} ${subject} are revoked.`,
  );
}

export async function rotateKey({ data, overlap }: { data?: string; overlap: number }): Promise<void> {
  await withKey(data, (key) => key.rotate(overlap));
  console.log(`A new key signs tokens. Earlier tokens work until ${isoTime(Date.now() + overlap)} at the latest.`);
}
