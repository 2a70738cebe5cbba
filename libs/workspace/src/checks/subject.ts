import { didYouMean, type Expressions, propertiesOf, requiredOf, type Revision, type Tool } from '@reach/catalog';
import type { Flow } from '@reach/contracts';
import type { Path, Place } from '../finding.ts';

/** A tenant as far as it could be read, with the places to report mistakes at. */
export interface Subject {
  revision: Revision;
  tools: { tool: Tool; place: Place }[];
  /** Absent if that file had mistakes, so that they don't echo in checks that lean on it. */
  settings?: Place;
  backends?: Place;
  domains?: Place;
  channels?: Place;
  flows: { flow: Flow; place: Place }[];
}

/** Reports each name that a call of the tool could lack. */
export function checkArgumentsExist(tool: Tool, names: string[], place: Place, path: Path, mayBeAbsent = false): void {
  const { input_schema: schema, inject } = tool.manifest;
  const always = [...requiredOf(schema), ...Object.keys(inject)];
  const known = [...always, ...Object.keys(propertiesOf(schema))];
  for (const name of names) {
    const where = path.map(String).join('.');
    if (!known.includes(name))
      place.error(path, `${where}: "${name}" is not an argument of the tool${didYouMean(name, known)}`);
    else if (!mayBeAbsent && !always.includes(name))
      place.error(path, `${where}: "${name}" must be a required argument`);
  }
}

export function checkExpression(
  expressions: Pick<Expressions<object>, 'faultIn'>,
  source: string | undefined,
  place: Place,
  path: Path,
  type?: 'bool',
): void {
  const fault = source && expressions.faultIn(source, type);
  if (fault)
    place.error(
      path,
      `${path.map(String).join('.')} is not a valid CEL ${type ? 'condition' : 'expression'}: ${fault}`,
    );
}
