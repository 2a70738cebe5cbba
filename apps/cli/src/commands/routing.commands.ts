import type { Command } from 'commander';

export function addRoutingCommands(_program: Command): void {}
