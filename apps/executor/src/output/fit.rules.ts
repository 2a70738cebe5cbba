import type { Json, Omission, View } from '@reach/contracts';
import { type Budget, bytesOf, within } from './budget.rules.ts';
import { type Cut, shrink } from './shrink.rules.ts';
import { summarize, withSummary } from './summary.rules.ts';
import { applyView, pathIn } from './view.rules.ts';

const MAX_CUTS = 8;
const MAX_PATH_LENGTH = 400;
const SUMMARY_WRAPPER_BYTES = '{"summary":,"items":}'.length;

/** `omitted` must stay small, however many parts were cut. */
const fewEnough = (cuts: Cut[]): Cut[] =>
  cuts.length > MAX_CUTS || cuts.some(({ path }) => path.length > MAX_PATH_LENGTH)
    ? [{ path: '', message: `${cuts.length} parts are cut short.` }]
    : cuts;

/** An output, already masked, through its view and within its budget. Each omission says how to fetch its part. */
export function fit(
  whole: Json,
  view: View | undefined,
  budget: Budget,
  requestId: string,
): { output: Json; omitted: Omission[] } {
  const viewed = view ? applyView(whole, view) : { value: whole, cuts: [] };
  const summary = view && summarize(whole, view);
  const fromEnd = new Set(Object.keys(view?.last ?? {}).map(pathIn));

  const make = (bytes: number) => {
    if (!summary) return shrink(viewed.value, bytes, fromEnd);
    const figures = shrink(summary, Math.floor(bytes / 2), new Set());
    const { value, cuts } = shrink(viewed.value, bytes - bytesOf(figures.value) - SUMMARY_WRAPPER_BYTES, fromEnd);
    if (figures.cuts.length) cuts.push({ path: '', message: 'The summary is cut short.' });
    return { value: withSummary(value, figures.value), cuts };
  };
  const { value, cuts } = within(budget, make, (made) => made.value);

  const declare = (reason: Omission['reason']) => (cut: Cut) => ({
    ...cut,
    reason,
    page: { request_id: requestId, ...(cut.path && { path: cut.path }) },
  });
  return {
    output: value,
    omitted: [...viewed.cuts.map(declare('view')), ...fewEnough(cuts).map(declare('too_large'))],
  };
}
