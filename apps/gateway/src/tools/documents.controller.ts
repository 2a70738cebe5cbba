import { Controller, Get } from '@nestjs/common';
import { Bus } from '@reach/bus';

const load = () => import('@reach/client/documents');

/** The same for every tenant, so they need no token. */
@Controller()
export class DocumentsController {
  private openapiDocument?: object;
  private asyncapiDocument?: object;

  constructor(private readonly bus: Bus) {}

  @Get('openapi.json')
  async openapi(): Promise<object> {
    return (this.openapiDocument ??= (await load()).openapi());
  }

  @Get('asyncapi.json')
  async asyncapi(): Promise<object> {
    return (this.asyncapiDocument ??= (await load()).asyncapi(this.bus.topics));
  }
}
