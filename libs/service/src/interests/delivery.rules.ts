import { type Revision, rulesMatching } from '@reach/catalog';
import type { Ended } from '@reach/contracts';

export const concernsDelivery = (ended: Ended, revision: Revision): boolean =>
  rulesMatching(ended, revision).length > 0;
