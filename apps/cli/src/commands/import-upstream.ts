import { Name, parseInput, parseJson, ToolManifest } from '@reach/contracts';
import { type ToolDraft, writeTools } from '@reach/workspace';

export interface UpstreamOptions {
  backend: string;
  out: string;
  bearer?: string;
  header?: string[];
  update?: boolean;
}

export function headersOf({ bearer, header = [] }: UpstreamOptions): Record<string, string> {
  const given = header.map((line) => {
    const [, name, value] = /^([^\s:]+):\s*(.*)$/.exec(line) ?? [];
    if (!name || value === undefined) throw new Error('--header takes "Name: value".');
    return [name.toLowerCase(), value] as const;
  });
  return { ...(bearer && { authorization: `Bearer ${bearer}` }), ...Object.fromEntries(given) };
}

export function checkUpstream(url: string, { backend }: UpstreamOptions): void {
  if (!/^https?:\/\//.test(url) || !URL.canParse(url)) throw new Error("Give the server's http or https URL.");
  const fault = Name.safeParse(backend).error?.issues[0];
  if (fault) throw new Error(`--backend ${fault.message}.`);
}

export const noAnswerFrom = (url: string) => (error: Error) => {
  throw new Error(`Can't list the tools of ${url}: ${(error.cause as Error | undefined)?.message ?? error.message}`);
};

/** A manifest that differs from its server's tool is named, left as it is, and makes the command fail. */
export async function saveDrafts(drafts: ToolDraft[], { out, update }: UpstreamOptions, whole = false): Promise<void> {
  const { added, updated, outdated } = await writeTools(out, drafts, { update, whole });
  for (const file of updated) console.log(`updated  ${file}`);
  for (const file of outdated) console.log(`changed upstream  ${file}`);
  const unchanged = drafts.length - added.length - updated.length - outdated.length;
  console.log(`${drafts.length} tools: ${added.length} added, ${updated.length} updated, ${unchanged} unchanged.`);
  if (!outdated.length) return;
  console.log(`${outdated.length} changed upstream. To adopt that, run this again with --update and review the diff.`);
  process.exitCode = 1;
}

export async function importFunctions(url: string, options: UpstreamOptions): Promise<void> {
  checkUpstream(url, options);
  const response = await fetch(`${url.replace(/\/$/, '')}/tools`, { headers: headersOf(options) }).catch(
    noAnswerFrom(url),
  );
  if (response.status === 401)
    throw new Error(`${url} refused the token. Give it with --bearer or REACH_IMPORT_TOKEN.`);
  const listed =
    response.ok && response.headers.get('content-type')?.includes('json') && parseJson(await response.text());
  if (!Array.isArray(listed)) throw new Error(`${url} answered HTTP ${response.status}, and not as serveTools does.`);
  const drafts = (listed as ToolDraft[]).map((draft) => ({ ...draft, backend: options.backend }));
  for (const draft of drafts) {
    try {
      parseInput(ToolManifest, draft);
    } catch (cause) {
      throw new Error(`The tool ${draft.name} has mistakes: ${(cause as Error).message}`, { cause });
    }
  }
  // The code is the team's own, so its scopes, risks and errors are imported too.
  await saveDrafts(drafts, options, true);
}
