import { asText, renderTemplate, type Revision, TemplateFault } from '@reach/catalog';
import { isObject, type Json, type Notice, type ReplyTemplate } from '@reach/contracts';
import type { Step } from '../runs/run.ts';
import { type Language, PHRASES } from './phrases.ts';

const MAX_ITEMS = 10;
const MAX_LINE_LENGTH = 600;

/** A template that fails costs the reply and nothing else: the call has happened. */
export function fillReply(
  template: ReplyTemplate | undefined,
  language: Language,
  variables: object,
): { reply?: string; notices?: Notice[] } {
  if (template === undefined) return {};
  try {
    return {
      reply: renderTemplate(
        typeof template === 'string' ? template : (template[language] ?? template.en),
        variables,
      ).trim(),
    };
  } catch (error) {
    if (!(error instanceof TemplateFault)) throw error;
    return {
      notices: [{ type: 'reply_failed', message: `The reply's template could not be filled in: ${error.message}` }],
    };
  }
}

function inline(value: Json): string {
  if (Array.isArray(value)) return value.map(inline).join('; ');
  if (!isObject(value)) return asText(value);
  const fields = Object.entries(value).map(([name, child]) => [
    name.replaceAll('_', ' '),
    child === null ? '' : inline(child),
  ]);
  return fields.flatMap(([name, text]) => (text ? `${name}: ${text}` : [])).join(', ');
}

const clip = (text: string) =>
  text.length > MAX_LINE_LENGTH ? `${text.slice(0, MAX_LINE_LENGTH).toWellFormed()}…` : text;

/** An output in plain lines. A list of records is numbered, for the user to pick from. */
function describe(output: Json, language: Language): string {
  const isList = (value: Json): value is Json[] => Array.isArray(value) && value.length > 0 && value.every(isObject);
  const [field, list] = Object.entries(isObject(output) ? output : { output }).find(([, value]) => isList(value)) ?? [];
  if (field === undefined || !Array.isArray(list)) return clip(inline(output));
  const { [field]: _, ...rest } = isObject(output) ? output : {};
  const lines = list.slice(0, MAX_ITEMS).map((item, index) => `${index + 1}. ${clip(inline(item))}`);
  if (list.length > MAX_ITEMS) lines.push(PHRASES[language].more(list.length - MAX_ITEMS));
  return [clip(inline(rest)), ...lines].filter(Boolean).join('\n');
}

/** Whether the tenant has said how to put this step's result. */
export const hasOwnReply = ({ tool = '', result }: Step, revision: Revision): boolean =>
  result?.reply !== undefined || revision.findTool(tool)?.manifest.reply !== undefined;

/** What to tell the user of one step. */
export function replyFor(step: Step, revision: Revision, language: Language): { reply: string; notices?: Notice[] } {
  const { tool: name = '', arguments: args, result } = step;
  const say = PHRASES[language];
  const tool = revision.findTool(name);
  if (result?.status === 'unknown') return { reply: say.unknown(name) };
  if (result?.status !== 'succeeded') return { reply: say.failed(result?.error?.message ?? '') };
  if (result.reply !== undefined) return { reply: result.reply };

  const { output = null, omitted } = result;
  const { reply, notices } = fillReply(tool?.manifest.reply, language, { args, output });
  const shown = output === null ? '' : describe(output, language);
  const lacking = omitted?.some(({ reason }) => reason === 'too_large') ? say.tooLong : say.nothingFound;
  return { reply: reply ?? (tool?.isWrite ? `${say.done} ${shown}`.trim() : shown || lacking), notices };
}
