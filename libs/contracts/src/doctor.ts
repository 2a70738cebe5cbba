import { z } from 'zod';
import { question } from './internal.ts';

export const DoctorBody = z.strictObject({
  tools: z.array(z.string()).optional().describe('By default all of them'),
  call: z.boolean().default(true).describe('Whether to call each read once, with its example arguments'),
});

export const DoctorFinding = z.object({ status: z.enum(['ok', 'failed', 'skipped']), detail: z.string().optional() });
export type DoctorFinding = z.infer<typeof DoctorFinding>;

export const Diagnosis = z.object({
  tool: z.string(),
  backend: z.string(),
  access: DoctorFinding.describe('Whether it is enabled, and some agent may use it'),
  connection: DoctorFinding.describe("Whether each of the backend's endpoints answers, and takes the credentials"),
  answer: DoctorFinding.describe('Whether a read succeeds, with an answer that fits its schema'),
});
export type Diagnosis = z.infer<typeof Diagnosis>;

export const DoctorReport = z.object({ tools: z.array(Diagnosis) });
export type DoctorReport = z.infer<typeof DoctorReport>;

export const DiagnoseTools = question<
  { tenant: string; revision: string; tools: string[]; call: boolean; deadline: number },
  Diagnosis[]
>('executor', 'diagnose-tools');
