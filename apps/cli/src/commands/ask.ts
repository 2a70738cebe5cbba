import { type LabelledRoute, type RouteSuggestion, stringifyJson } from '@reach/contracts';
import { stringify } from 'yaml';
import { GatewayClient } from '../gateway.client.ts';
import type { ConnectionOptions } from '../options.ts';
import { submitAndPrint } from './call.ts';

export interface AskOptions extends ConnectionOptions {
  id?: string;
  session?: string;
  dry?: boolean;
}

export async function ask(text: string, options: AskOptions): Promise<void> {
  const { id, session, dry } = options;
  if (!dry) return submitAndPrint('/v1/asks', { id, text, session }, options);
  console.log(stringifyJson(await (await GatewayClient.connect(options)).send('POST', '/v1/routes/dry', { text }), 2));
}

export async function printTrail(id: string, options: ConnectionOptions): Promise<void> {
  const gateway = await GatewayClient.connect(options);
  console.log(stringifyJson(await gateway.send('GET', `/v1/runs/${encodeURIComponent(id)}`), 2));
}

export async function exportRoutes(options: ConnectionOptions): Promise<void> {
  const gateway = await GatewayClient.asOperator(options);
  for (let cursor: string | undefined = ''; cursor !== undefined;) {
    const page: { routes: LabelledRoute[]; next?: string } = await gateway.send(
      'GET',
      `/v1/routes?limit=500${cursor && `&cursor=${cursor}`}`,
    );
    for (const route of page.routes) console.log(stringifyJson(route));
    cursor = page.next;
  }
}

export async function suggestRoutes(options: ConnectionOptions): Promise<void> {
  const gateway = await GatewayClient.asOperator(options);
  const { suggestions } = await gateway.send<{ suggestions: RouteSuggestion[] }>('GET', '/v1/routes/suggestions');
  if (!suggestions.length) return console.log('# Nothing to suggest: no judged route has words that its tool lacks.');
  console.log("# To accept one, copy it: examples into the tool's manifest, keywords into its domain in domains.yaml.");
  console.log(stringify(suggestions).trimEnd());
}
