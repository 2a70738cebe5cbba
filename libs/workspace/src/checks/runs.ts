import type { Subject } from './subject.ts';

export function checkRuns(_subject: Subject): void {}
