import { KIB } from '../limits.ts';
import { Count } from './common.ts';

/** The fields of a tool's manifest that say how much of its output is shown. */
export const toolOutput = {};

export const tenantOutput = {
  max_inline_bytes: Count.max(900 * KIB).default(256 * KIB),
};
