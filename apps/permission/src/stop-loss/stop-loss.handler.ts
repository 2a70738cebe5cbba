import { Controller } from '@nestjs/common';
import { Bus, On } from '@reach/bus';
import { Catalog } from '@reach/catalog';
import {
  adminAction,
  CallStruck,
  type EventData,
  ListStops,
  RecordAudit,
  ResetStops,
  type Stop,
} from '@reach/contracts';
import { log, type Trace } from '@reach/telemetry';
import { type StopRow, StopStore } from './stop.store.ts';
import { Stops } from './stops.ts';

const shown = ({ id: _id, tenant: _tenant, ...stop }: StopRow): Stop => stop;

@Controller()
export class StopLossHandler {
  constructor(
    private readonly bus: Bus,
    private readonly catalog: Catalog,
    private readonly stops: Stops,
    private readonly store: StopStore,
  ) {}

  @On(CallStruck)
  async struck({ caller, tool: name }: EventData<typeof CallStruck>, trace: Trace): Promise<void> {
    const tool = (await this.catalog.current(caller.tenant))?.findTool(name);
    const stop = tool && (await this.stops.consider(tool, caller));
    if (!stop) return;
    const { tenant, agent, domain, reason, until } = stop;
    log.warn({ tenant, agent, domain, reason, trace_id: trace.id }, 'stop-loss');
    await this.bus.send(RecordAudit, adminAction(caller, 'stop-loss', { domain, reason, until }), trace);
  }

  @On(ListStops)
  async list({ tenant }: EventData<typeof ListStops>): Promise<Stop[]> {
    return (await this.store.active()).filter((stop) => stop.tenant === tenant).map(shown);
  }

  @On(ResetStops)
  async reset(which: EventData<typeof ResetStops>): Promise<Stop[]> {
    const ended = await this.store.end(which);
    await this.stops.announce();
    return ended.map(shown);
  }
}
