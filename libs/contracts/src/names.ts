import { z } from 'zod';

const matching = (pattern: RegExp, rule: string) => z.string().regex(pattern, `must be ${rule}`);

export const TenantId = matching(/^[a-z][a-z0-9-]{0,39}$/, 'up to 40 of a-z, 0-9 and -, starting with a letter');

/** An agent, role or backend. It can be part of a topic's name. */
export const Name = matching(/^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$/, 'up to 64 letters, digits, _ and -');

export const ToolName = matching(
  /^[A-Za-z][A-Za-z0-9_.-]{0,127}$/,
  'up to 128 letters, digits, _, . and -, starting with a letter',
);

export const Scope = matching(/^[!-~]{1,128}$/, 'up to 128 ASCII characters without spaces');

/** An id chosen by a caller. It is stored in text columns, which can't hold NUL or half a surrogate pair. */
export const Identifier = matching(/^[^\p{Cc}\p{Cs}]{1,200}$/u, '1 to 200 characters, with no control characters');

export const SERVICES = ['router', 'permission', 'executor', 'memory', 'delivery', 'gateway'] as const;
export type ServiceName = (typeof SERVICES)[number];

/** Names a file in the tenant's folder of secrets. */
export const SecretName = matching(/^[A-Za-z0-9][A-Za-z0-9_.-]{0,127}$/, 'up to 128 letters, digits, _, . and -');
