import type { Subject } from './subject.ts';

export function checkChannels(_subject: Subject): void {}
