import { Controller } from '@nestjs/common';
import { On } from '@reach/bus';
import { AddressRule, Catalog, directoryOf, invalidArguments, NOTIFY, NotifyArguments } from '@reach/catalog';
import { type GrantedCall, type Outcome, requestKey } from '@reach/contracts';
import { Lifecycle } from '@reach/runtime';
import type { Trace } from '@reach/telemetry';
import { SOURCES } from '../messages/message.ts';
import { routesTo } from '../messages/route.rules.ts';
import { requestBehind } from './draft.rules.ts';
import { Intake } from './intake.ts';
import { objectionToCallback, objectionToRoutes } from './notify.rules.ts';

@Controller()
export class NotifyHandler {
  constructor(
    private readonly addresses: AddressRule,
    private readonly catalog: Catalog,
    private readonly intake: Intake,
    private readonly lifecycle: Lifecycle,
  ) {}

  @On(NOTIFY)
  async notify(call: GrantedCall, { traceparent }: Trace): Promise<Outcome> {
    // The router has checked all but what JSON Schema can't say, such as a URL's scheme.
    const { data: args, error: faults } = NotifyArguments.safeParse(call.arguments);
    if (faults) {
      const details = faults.issues.map(({ path, message }) => ({
        path: `/${path.join('/')}`,
        expected: `a value that is valid: ${message}`,
      }));
      return { status: 'rejected', error: invalidArguments(details) };
    }
    const { receiver, title, body, priority, channel, dedup_key: key, callback_url: callbackUrl } = args;
    const directory = directoryOf(await this.lifecycle.persist(() => this.catalog.of(call)));
    const routes = routesTo(directory, receiver, { channel, escalates: priority === 'p0' });
    const error =
      objectionToRoutes(directory, args, routes) ?? (callbackUrl && objectionToCallback(this.addresses, callbackUrl));
    if (error) return { status: 'rejected', error };

    const { tenant, agent } = call.caller;
    const taken = await this.intake.keep(
      {
        cause: requestKey(call),
        source: SOURCES.notify,
        request: requestBehind(call),
        tenant,
        title,
        body,
        priority,
        channel,
        callbackUrl,
        traceparent,
      },
      routes,
      directory,
      key === undefined ? [agent, channel, title, body] : [agent, key],
    );
    this.intake.dispatch(taken);
    const ids = taken.map(({ id }) => id);
    const isDuplicate = taken.every(({ id, message }) => id !== message.id);
    const output = { id: ids[0] ?? '', ...(ids.length > 1 && { ids }), ...(isDuplicate && { duplicate: true }) };
    return { status: 'succeeded', output };
  }
}
