import { type Diagnosis, type DoctorReport, stringifyJson } from '@reach/contracts';
import { GatewayClient } from '../gateway.client.ts';
import type { ConnectionOptions } from '../options.ts';

export interface DoctorOptions extends ConnectionOptions {
  call: boolean;
  json?: boolean;
}

const CHECKS = ['access', 'connection', 'answer'] as const;

const hasFailed = (diagnosis: Diagnosis) => CHECKS.some((check) => diagnosis[check].status === 'failed');

function describe(diagnosis: Diagnosis): string {
  const notes = CHECKS.flatMap((check) => {
    const { status, detail } = diagnosis[check];
    return detail ? `\n        ${check} ${status}: ${detail}` : [];
  });
  return `${hasFailed(diagnosis) ? 'FAIL' : 'ok  '}  ${diagnosis.tool}${notes.join('')}`;
}

export async function doctor(names: string[], options: DoctorOptions): Promise<void> {
  const gateway = await GatewayClient.asOperator(options);
  const report = await gateway.send<DoctorReport>('POST', '/v1/doctor', {
    tools: names.length ? names : undefined,
    call: options.call,
  });
  const failures = report.tools.filter(hasFailed).length;
  const summary = `${failures} of ${report.tools.length} tools have a fault.`;
  console.log(options.json ? stringifyJson(report, 2) : [...report.tools.map(describe), summary].join('\n'));
  if (failures) process.exitCode = 1;
}
