import type { Feature } from '@reach/service';
import { PrivacyHandler } from './privacy.handler.ts';
import { privacySchema } from './privacy.schema.ts';
import { UserRecordsStore } from './user-records.store.ts';

export const privacy: Feature = {
  controllers: [PrivacyHandler],
  providers: [UserRecordsStore],
  schemas: [privacySchema],
};
