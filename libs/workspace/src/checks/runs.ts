import { didYouMean, faultInTemplate, FLOW_EXPRESSIONS, propertiesOf, requiredOf, type Revision } from '@reach/catalog';
import type { Flow, FlowStep, ReplyTemplate } from '@reach/contracts';
import type { Path, Place } from '../finding.ts';
import { checkExpression, type Subject } from './subject.ts';

/** All that can be reached from a node. It holds the node itself only if that lies on a cycle. */
function reachable(start: string, next: (node: string) => string[]): Set<string> {
  const seen = new Set(next(start));
  for (const node of seen) for (const other of next(node)) seen.add(other);
  return seen;
}

function checkReply(reply: ReplyTemplate | undefined, variables: string[], place: Place): void {
  for (const [language, source] of typeof reply === 'string' ? [['', reply]] : Object.entries(reply ?? {})) {
    const fault = source && faultInTemplate(source, variables);
    if (fault) place.error(['reply', language ?? ''], `reply is not a valid template: ${fault}`);
  }
}

/** An expression may read only the steps that are sure to be over by then. */
function checkFlowExpression(
  source: string | undefined,
  over: Set<string>,
  place: Place,
  path: Path,
  type?: 'bool',
): void {
  checkExpression(FLOW_EXPRESSIONS, source, place, path, type);
  const code = source?.replace(/"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'/g, '') ?? '';
  for (const [, name = ''] of code.matchAll(/(?<![\w.])steps\.\??(\w+)\b(?!\()/g)) {
    if (!over.has(name))
      place.error(
        path,
        `${path.join('.')} reads the step "${name}", which does not come before it${didYouMean(name, over)}`,
      );
  }
}

function checkCall(
  flow: Flow,
  { tool: name = '', arguments: args }: FlowStep,
  revision: Revision,
  place: Place,
  path: Path,
): void {
  const tool = revision.findTool(name);
  if (!tool)
    return place.error(
      [...path, 'tool'],
      `there is no tool "${name}"${didYouMean(
        name,
        revision.tools.map((one) => one.name),
      )}`,
    );
  if (tool.isWrite && flow.category === 'read')
    place.error([...path, 'tool'], `${tool.name} is a write, so the flow's category must be write`);
  for (const needed of requiredOf(tool.inputSchema)) {
    if (!Object.hasOwn(args, needed))
      place.error(path, `${path.join('.')}.arguments must give "${needed}", which ${tool.name} needs`);
  }
  const known = Object.keys(propertiesOf(tool.inputSchema));
  for (const given of tool.inputSchema.additionalProperties === false ? Object.keys(args) : []) {
    if (!known.includes(given))
      place.error([...path, 'arguments', given], `${tool.name} has no argument "${given}"${didYouMean(given, known)}`);
  }
}

function checkSteps(flow: Flow, place: Place, { revision, settings }: Subject): void {
  const steps = new Map(Object.entries(flow.steps));
  for (const [name, step] of steps) {
    const path = ['steps', name];
    step.after.forEach((earlier, index) => {
      if (!steps.has(earlier))
        place.error([...path, 'after', index], `there is no step "${earlier}"${didYouMean(earlier, steps.keys())}`);
    });
    const before = reachable(name, (one) => steps.get(one)?.after ?? []);
    if (before.has(name)) place.error([...path, 'after'], `the steps form a cycle: "${name}" comes after itself`);
    if (settings && step.agent && !revision.agents.has(step.agent))
      place.error(
        [...path, 'agent'],
        `there is no agent "${step.agent}"${didYouMean(step.agent, revision.agents.keys())}`,
      );
    if (step.tool !== undefined) checkCall(flow, step, revision, place, path);
    else if (Object.keys(step.arguments).length)
      place.error([...path, 'arguments'], 'a step that asks takes no arguments');
    checkFlowExpression(step.when, before, place, [...path, 'when'], 'bool');
    checkFlowExpression(step.ask, before, place, [...path, 'ask']);
    for (const [argument, source] of Object.entries(step.arguments))
      checkFlowExpression(source, before, place, [...path, 'arguments', argument]);
  }
  for (const [field, source] of Object.entries(flow.output ?? {}))
    checkFlowExpression(source, new Set(steps.keys()), place, ['output', field]);
}

export function checkRuns(subject: Subject): void {
  const { revision, tools, flows } = subject;
  for (const { tool, place } of tools) checkReply(tool.manifest.reply, ['args', 'output'], place);

  const calledBy = (name: string) =>
    Object.values(revision.findTool(name)?.flow?.steps ?? {}).flatMap(
      ({ tool = '' }) => revision.findTool(tool)?.flow?.name ?? [],
    );
  for (const { flow, place } of flows) {
    checkSteps(flow, place, subject);
    checkReply(flow.reply, ['args', 'steps', 'output'], place);
    if (reachable(flow.name, calledBy).has(flow.name))
      place.error(['steps'], `the flows form a cycle: ${flow.name} calls itself`);
  }
}
