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
