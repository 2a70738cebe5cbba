import type { Revision } from '@reach/catalog';
import type { Ended } from '@reach/contracts';

export const concernsMemory = (_ended: Ended, _revision: Revision): boolean => false;
