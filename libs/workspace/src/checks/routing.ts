import type { Subject } from './subject.ts';

export function checkRouting(_subject: Subject): void {}
