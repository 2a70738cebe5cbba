import type { Caller, SoapBackend } from '@reach/contracts';
import type { Adapter, Answer, BackendRequest, Exchange, Hiding } from '../adapter.ts';
import { HttpBackend } from '../http/http-backend.client.ts';
import type { Surroundings } from '../surroundings.ts';
import { problemsForXml } from './xml-writer.rules.ts';

const MAX_PROBLEMS = 20;

/** A SOAP server answers a GET with a fault, so that too shows that it is up. */
const asProbe = (answer: Answer): Answer => (answer.status === 500 ? { ...answer, status: 405 } : answer);

export class SoapAdapter extends HttpBackend implements Adapter {
  constructor(
    private readonly soap: SoapBackend,
    around: Surroundings,
  ) {
    super(soap, around);
  }

  check(call: BackendRequest) {
    return problemsForXml(call.arguments).slice(0, MAX_PROBLEMS);
  }

  async send(endpoint: string, call: BackendRequest, exchange: Exchange): Promise<Answer> {
    const { soap } = this;
    const { buildSoapRequest, readSoapAnswer } = await import('./envelope.rules.ts');
    const login = soap.ws_security && (await this.around.revealAll(soap.ws_security, exchange));
    const answer = await this.request(
      endpoint,
      this.below(endpoint, buildSoapRequest(soap, call, login)),
      call,
      exchange,
    );
    return readSoapAnswer(soap, answer, call.tool.manifest.output_schema);
  }

  override async hideSecrets(caller: Caller, hiding: Hiding): Promise<void> {
    await Promise.allSettled([
      super.hideSecrets(caller, hiding),
      this.around.revealAll(this.soap.ws_security ?? {}, hiding),
    ]);
  }

  override async probe(endpoint: string, exchange: Exchange): Promise<Answer> {
    return asProbe(await super.probe(endpoint, exchange));
  }

  override async examine(endpoint: string, call: BackendRequest, exchange: Exchange): Promise<Answer> {
    await this.around.revealAll(this.soap.ws_security ?? {}, exchange);
    return asProbe(await super.examine(endpoint, call, exchange));
  }
}
