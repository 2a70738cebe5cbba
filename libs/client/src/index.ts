export type { Result } from '@reach/contracts';
