import {
  ANSWER_EXPRESSIONS,
  didYouMean,
  FOLLOW_UP_EXPRESSIONS,
  keyArguments,
  requiredOf,
  Template,
  type Tool,
} from '@reach/catalog';
import type { FollowUp } from '@reach/contracts';
import type { Place } from '../finding.ts';
import { checkArgumentsExist, checkExpression, type Subject } from './subject.ts';

function checkFollowUp(tool: Tool, followUp: FollowUp, place: Place, path: string[]): Tool | undefined {
  for (const [name, source] of Object.entries(followUp.arguments)) {
    checkExpression(FOLLOW_UP_EXPRESSIONS, source, place, [...path, 'arguments', name]);
  }
  return checkReadTool(tool, followUp, place, path);
}

/** A read that the executor makes on a call's behalf. */
export function checkReadTool(tool: Tool, followUp: FollowUp, place: Place, path: string[]): Tool | undefined {
  const where = path.join('.');
  const read = tool.revision.findTool(followUp.tool);
  if (!read || read.isWrite || read.isBuiltIn || read.manifest.long_running) {
    const hint = read
      ? ''
      : didYouMean(
          followUp.tool,
          tool.revision.tools.map(({ name }) => name),
        );
    place.error([...path, 'tool'], `${where}.tool must be one of the tenant's ordinary read tools${hint}`);
    return undefined;
  }
  for (const name of [...requiredOf(read.inputSchema), ...Object.keys(read.manifest.inject)]) {
    if (!Object.hasOwn(followUp.arguments, name))
      place.error(path, `${where}.arguments must give "${name}", which ${read.name} needs`);
  }
  return read;
}

function checkLongRunning(tool: Tool, place: Place): void {
  const { long_running: task, mask } = tool.manifest;
  if (!task) return;
  if (!task.poll && !task.callback)
    place.error(['long_running'], 'long_running needs poll or callback, to learn how the task ends');
  for (const name of ['succeeded', 'failed'] as const) {
    checkExpression(FOLLOW_UP_EXPRESSIONS, task[name], place, ['long_running', name], 'bool');
  }
  const read = task.poll && checkFollowUp(tool, task.poll, place, ['long_running', 'poll']);
  for (const pointer of Object.keys(read?.manifest.mask ?? {})) {
    if (!Object.hasOwn(mask, pointer)) {
      place.error(
        ['long_running', 'poll'],
        `the poll's answer becomes this tool's output, so it must mask ${pointer} too`,
      );
    }
  }
}

export function checkExecution({ revision, tools, settings }: Subject): void {
  for (const { tool, place } of tools) {
    const { resource, execution, errors, reconcile } = tool.manifest;
    if (resource) checkArgumentsExist(tool, new Template(resource).names, place, ['resource']);
    checkArgumentsExist(tool, keyArguments(tool), place, ['execution', 'idempotent_key'], true);
    errors.forEach(({ when }, index) =>
      checkExpression(ANSWER_EXPRESSIONS, when, place, ['errors', index, 'when'], 'bool'),
    );
    if (!tool.isWrite && execution.idempotent_key)
      place.error(['execution', 'idempotent_key'], 'only a write can have an idempotent_key');
    if (reconcile) {
      if (!tool.isWrite) place.error(['reconcile'], 'only a write can be reconciled');
      checkFollowUp(tool, reconcile, place, ['reconcile']);
      checkExpression(FOLLOW_UP_EXPRESSIONS, reconcile.succeeded, place, ['reconcile', 'succeeded'], 'bool');
    }
    checkLongRunning(tool, place);
  }
  for (const group of Object.keys(revision.settings.breaker_groups)) {
    if (!tools.some(({ tool }) => tool.manifest.breaker_group === group)) {
      settings?.warn(['breaker_groups', group], `no tool is in the breaker group "${group}"`);
    }
  }
}
