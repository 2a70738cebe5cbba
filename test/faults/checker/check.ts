import { approvalsHold, denyByDefault, runsAsAsked, tenantsApart } from './access.ts';
import { doubtIsConfined, notificationsRepeatOnlyAtFaults } from './doubt.ts';
import { noSecondEffect, oneAtATime, truthfulStatus } from './effects.ts';
import type { History } from './history.ts';
import { failuresExplain, oneOutcome, progress } from './outcomes.ts';
import { serviceResumes } from './resuming.ts';

export const RULES = {
  'one outcome': oneOutcome,
  'no second effect': noSecondEffect,
  'truthful status': truthfulStatus,
  'one at a time': oneAtATime,
  'deny by default': denyByDefault,
  'runs as asked': runsAsAsked,
  'approvals hold': approvalsHold,
  'tenants are apart': tenantsApart,
  'failures explain themselves': failuresExplain,
  'doubt is confined': doubtIsConfined,
  'notifications repeat only at faults': notificationsRepeatOnlyAtFaults,
  progress,
  'service resumes': serviceResumes,
  'stays healthy': ({ incidents }: History) => incidents,
};

/** Every violation in a run. */
export const check = (history: History): { rule: string; what: string }[] =>
  Object.entries(RULES).flatMap(([rule, find]) => [...find(history)].map((what) => ({ rule, what })));
