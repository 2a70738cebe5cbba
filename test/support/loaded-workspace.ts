import { loadWorkspace } from '@reach/workspace';
import { rm } from 'node:fs/promises';
import { scratchFolder, writeFiles } from './workspace.ts';

/** Loads and checks these files as a workspace, and leaves nothing on disk. */
export async function loadFiles(files: Record<string, unknown>) {
  const folder = await scratchFolder();
  await writeFiles(folder, files);
  return loadWorkspace(folder).finally(() => rm(folder, { recursive: true }));
}
