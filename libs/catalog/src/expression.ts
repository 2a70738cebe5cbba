import { type ASTNode, Environment } from '@marcbachmann/cel-js';
import type { Caller, Json, JsonObject } from '@reach/contracts';

export type Evaluate<Variables> = (variables: Variables) => Json;

const ARITHMETIC: Record<string, (a: number, b: number) => number> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
};

/** The CEL expressions of one place in a manifest, which see a fixed set of variables. */
export class Expressions<Variables extends object> {
  private readonly environment = new Environment({ homogeneousAggregateLiterals: false, enableOptionalTypes: true });

  /** Each variable has a CEL type, or the types of its fields. */
  constructor(variables: Record<keyof Variables & string, string | Record<string, string>>) {
    for (const [name, type] of Object.entries<string | Record<string, string>>(variables)) {
      if (typeof type === 'string') this.environment.registerVariable(name, type);
      else this.environment.registerVariable({ name, schema: type });
    }
    // JSON numbers are doubles to CEL and literals are ints, so `args.amount + 1` would be an error.
    for (const [operator, apply] of Object.entries(ARITHMETIC)) {
      const mixed = (a: number | bigint, b: number | bigint) => apply(Number(a), Number(b));
      this.environment.registerOperator(`double ${operator} int: double`, mixed);
      this.environment.registerOperator(`int ${operator} double: double`, mixed);
    }
  }

  /** The result throws if the expression can't be evaluated on the given values. */
  compile(source: string): Evaluate<Variables> {
    return this.environment.parse(source) as Evaluate<Variables>;
  }

  /** A condition that can't be evaluated, say on a missing field, does not hold. */
  compileCondition(source: string): (variables: Variables) => boolean {
    const evaluate = this.compile(source);
    return (variables) => {
      try {
        return evaluate(variables) === true;
      } catch {
        return false;
      }
    };
  }

  /** Compiles named expressions into one function that gives an object of their values. */
  compileAll(sources: Record<string, string>): (variables: Variables) => JsonObject {
    const compiled = Object.entries(sources).map(([name, source]) => [name, this.compile(source)] as const);
    return (variables) => Object.fromEntries(compiled.map(([name, evaluate]) => [name, evaluate(variables)]));
  }

  /** Why the expression can never work, if it can't. */
  faultIn(source: string, ...expectedTypes: (string | undefined)[]): string | undefined {
    const { valid, type, error } = this.environment.check(source);
    if (!valid) return error?.message.split('\n')[0];
    const fits = !expectedTypes[0] || type === 'dyn' || expectedTypes.includes(type);
    return fits ? undefined : `gives ${type}, not ${expectedTypes.join(' or ')}`;
  }

  /** The fields that a valid expression reads from a variable. */
  fieldsOf(variable: string, source: string): string[] {
    const within = (part: unknown): string[] => {
      if (Array.isArray(part)) return part.flatMap(within);
      const node = part as ASTNode | null;
      if (!node?.op) return [];
      const isRead =
        (node.op === '.' || node.op === '.?') && node.args[0].op === 'id' && node.args[0].args === variable;
      return isRead ? [node.args[1]] : within(node.args);
    };
    return [...new Set(within(this.environment.parse(source).ast))];
  }
}

/** What a manifest's rules on a call see. Reading `caller.user` of a call without a user is an error. */
export interface CallVariables {
  args: JsonObject;
  caller: Caller & { session?: string };
}

export const CALLER_FIELDS = {
  tenant: 'string',
  agent: 'string',
  user: 'string',
  roles: 'list<string>',
  session: 'string',
};

export const CALL_EXPRESSIONS = new Expressions<CallVariables>({ args: 'map', caller: CALLER_FIELDS });
