import { REDACTED } from '@reach/catalog';
import { type Result, stringifyJson } from '@reach/contracts';

const GIVES_A_SECRET =
  /\b(password|passphrase|api[ _]key|access token|pin|cvv|card number)( is | to |\s?[:=])|密码(是|为|改|[:：])/i;

/** Whether an ask announces a secret, or led to a call with a sensitive argument. Its words are then not kept at all. */
export const holdsSecret = (text: string, { steps = [] }: Partial<Result> = {}): boolean =>
  GIVES_A_SECRET.test(text) || steps.some((step) => stringifyJson(step.arguments ?? {}).includes(REDACTED));
