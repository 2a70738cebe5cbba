import {
  ADMIN_SCOPE,
  DisableBody,
  DoctorBody,
  DoctorReport,
  Resolution,
  ResolveBody,
  Result,
  Switch,
  TenantStatus,
  UserErasure,
} from '@reach/contracts';
import { z } from 'zod';
import { AnyObject, needing, type Routes } from '../route.ts';

const Switched = Switch.extend({ disabled: z.boolean() });
const Disabled = Switch.extend({ by: z.string(), reason: z.string().nullable(), since: z.string() });
const Unresolved = Result.extend({ resource: z.string().nullable(), since: z.string(), attempts: z.array(AnyObject) });
const UserExport = z.object({ tenant: z.string(), user: z.string(), exported_at: z.string(), services: AnyObject });

export const operations: Routes = {
  'POST /v1/callbacks/{ticket}': {
    summary: "Report on a long task, at the URL that the task's backend was given",
    scope: false,
    body: z.unknown(),
  },
  ...needing(ADMIN_SCOPE, {
    'GET /v1/status': { summary: 'Show the backends that are down, and the lag', answer: TenantStatus },
    'GET /v1/disabled': { summary: 'List what is turned off', answer: z.object({ disabled: z.array(Disabled) }) },
    'PUT /v1/disabled/{kind}/{name}': {
      summary: 'Turn a tool, backend or agent off',
      body: DisableBody,
      answer: Switched,
    },
    'DELETE /v1/disabled/{kind}/{name}': { summary: 'Turn it on again', answer: Switched },
    'GET /v1/unresolved': {
      summary: 'List the writes that are still unknown',
      answer: z.object({ unresolved: z.array(Unresolved) }),
    },
    'POST /v1/resolutions': {
      summary: 'Record what became of an unknown write',
      body: ResolveBody,
      answer: Resolution,
    },
    'POST /v1/doctor': { summary: 'Check that tools can reach their backends', body: DoctorBody, answer: DoctorReport },
    'GET /v1/users/{user}': { summary: 'Export all that is held about a user', answer: UserExport },
    'DELETE /v1/users/{user}': { summary: 'Erase all that is held about a user', answer: UserErasure },
  }),
};
