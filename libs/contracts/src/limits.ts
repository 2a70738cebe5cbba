export const KIB = 1024;
export const MIB = 1024 * KIB;
export const SECOND_MS = 1000;
export const MINUTE_MS = 60 * SECOND_MS;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

export const MAX_REQUEST_BYTES = MIB;
export const MAX_REQUEST_NESTING = 64;
export const TOPIC_RETENTION_DAYS = 7;
