import { Controller, HttpCode, Post, Req } from '@nestjs/common';
import { Bus } from '@reach/bus';
import { Catalog, didYouMean } from '@reach/catalog';
import {
  ADMIN_SCOPE,
  type Caller,
  DiagnoseTools,
  DoctorBody,
  type DoctorReport,
  MINUTE_MS,
  nameOf,
  Problem,
} from '@reach/contracts';
import { log } from '@reach/telemetry';
import type { FastifyRequest } from 'fastify';
import { traced } from '../access/routes.ts';
import { readBody } from '../http/server.ts';
import { Authenticated, CurrentCaller } from '../http/token.guard.ts';

/** So that an answer fits in one message. */
const TOOLS_PER_QUESTION = 250;
const TIME_MS = 2 * MINUTE_MS;

@Controller('v1/doctor')
@Authenticated(ADMIN_SCOPE)
export class DoctorController {
  constructor(
    private readonly catalog: Catalog,
    private readonly bus: Bus,
  ) {}

  @Post()
  @HttpCode(200)
  async diagnose(@CurrentCaller() caller: Caller, @Req() request: FastifyRequest): Promise<DoctorReport> {
    const { tenant } = caller;
    const { tools: asked, call } = readBody(request, DoctorBody);
    const revision = await this.catalog.expect(tenant);
    if (!revision) throw new Problem('not_found', `There is no tenant "${tenant}".`);
    const own = revision.tools.filter(({ backend }) => backend).map(({ name }) => name);
    const names = [...new Set(asked ?? own)].map((name) => {
      const tool = revision.findTool(name);
      if (tool?.backend) return tool.name;
      throw new Problem('not_found', `The tenant has no tool "${name}"${didYouMean(name, own) || '.'}`);
    });
    log.info({ tenant, by: nameOf(caller), tools: names.length, call }, 'doctor');

    const deadline = Date.now() + TIME_MS;
    return traced(request, async (trace) => {
      const report: DoctorReport = { tools: [] };
      for (let at = 0; at < names.length; at += TOOLS_PER_QUESTION) {
        const question = {
          tenant,
          revision: revision.id,
          tools: names.slice(at, at + TOOLS_PER_QUESTION),
          call,
          deadline,
        };
        report.tools.push(...(await this.bus.ask(DiagnoseTools, question, trace, TIME_MS + MINUTE_MS)));
      }
      return report;
    });
  }
}
