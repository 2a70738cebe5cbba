import { hash } from 'node:crypto';
import { stringify } from 'safe-stable-stringify';

/** A 132-bit name for some values, the same whatever order their keys are in. */
export const digest = (...values: unknown[]): string => hash('sha256', stringify(values), 'base64url').slice(0, 22);
