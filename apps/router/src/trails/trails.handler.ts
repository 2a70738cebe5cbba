import { Controller } from '@nestjs/common';
import { On } from '@reach/bus';
import { Catalog } from '@reach/catalog';
import {
  type EventData,
  GetTrail,
  ListRuns,
  parseStored,
  Problem,
  requestKey,
  type RunAddress,
  type RunSummary,
  type RunTrail,
} from '@reach/contracts';
import { isOwnState } from '@reach/status';
import { RunStore } from '../runs/run.store.ts';
import type { Run } from '../runs/run.ts';
import { trailOf } from './trail.rules.ts';
import { TrailStore } from './trail.store.ts';

const MAX_LISTED_TEXT = 500;

/** Throws a Problem that is the same for another's run as for none. */
export async function runAt(store: RunStore, { caller, agent, id, anyUser }: RunAddress): Promise<Run> {
  const row = await store.find(requestKey({ caller: { tenant: caller.tenant, agent }, id }));
  if (!row || !(anyUser || (agent === caller.agent && isOwnState(row, caller))))
    throw new Problem('not_found', 'You have no ask or flow with this id.');
  if (!row.run) throw new Problem('not_found', 'The trail has expired, or has been erased.');
  return row.run;
}

@Controller()
export class TrailsHandler {
  constructor(
    private readonly catalog: Catalog,
    private readonly runs: RunStore,
    private readonly trails: TrailStore,
  ) {}

  @On(GetTrail)
  async trail(address: RunAddress): Promise<RunTrail> {
    const run = await runAt(this.runs, address);
    return trailOf(run, await this.catalog.of(run.request));
  }

  @On(ListRuns)
  async list({ tenant, ...page }: EventData<typeof ListRuns>): Promise<{ runs: RunSummary[]; next?: string }> {
    const rows = await this.trails.newest(tenant, page);
    const runs = rows.map(({ summary, state }) => ({
      ...parseStored<RunSummary>(summary),
      text: state ? parseStored<Run>(state).request.text?.slice(0, MAX_LISTED_TEXT) : undefined,
    }));
    return { runs, next: rows.length === page.limit ? rows.at(-1)?.seq : undefined };
  }
}
