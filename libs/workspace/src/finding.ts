export interface Finding {
  severity: 'error' | 'warning';
  file: string;
  line: number;
  message: string;
}

export type Path = PropertyKey[];

/** A place in a workspace file, for reporting what is wrong at or below it. */
export interface Place {
  error(path: Path, message: string): void;
  warn(path: Path, message: string): void;
  /** As `file:line`. */
  describe(): string;
}

export const formatFinding = ({ file, line, severity, message }: Finding): string =>
  `${file}:${line}: ${severity}: ${message}`;

export const hasErrors = (findings: Pick<Finding, 'severity'>[]): boolean =>
  findings.some(({ severity }) => severity === 'error');

const MAX_REPEATS = 3;

/** A warning that holds for thousands of imported tools is given for the first few. Every error is kept. */
export function withoutRepeats<One extends Pick<Finding, 'severity' | 'message'>>(findings: One[]): One[] {
  const groups = Map.groupBy(findings, (one) => (one.severity === 'warning' ? one.message : one));
  return [...groups.values()].flatMap((same) =>
    same.slice(0, MAX_REPEATS).map((one, index) => {
      const more = index === MAX_REPEATS - 1 ? same.length - MAX_REPEATS : 0;
      return { ...one, message: more ? `${one.message} (and in ${more} more places)` : one.message };
    }),
  );
}
