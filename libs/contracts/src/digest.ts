import { hash } from 'node:crypto';
import { stringify } from 'safe-stable-stringify';

const isFlat = (value: unknown): boolean => typeof value === 'string' || value === undefined;

/** The two give the same text where there are no keys to sort, and the built-in one is quicker. */
const textOf = (values: unknown[]): string => (values.every(isFlat) ? JSON.stringify(values) : stringify(values));

/** A 132-bit name for some values, the same whatever order their keys are in. */
export const digest = (...values: unknown[]): string => hash('sha256', textOf(values), 'base64url').slice(0, 22);
