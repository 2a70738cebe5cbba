import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import type { EmbeddingSettings } from './settings.ts';
import type { EmbeddingSource } from './source.ts';

export type WorkerAnswer = { vector: Float32Array } | { error: string };

const RUNTIME = '@huggingface/transformers';

/**
 * An ONNX model in a process of its own. ONNX Runtime blocks the thread that calls it, and as native code it could take
 * the whole service down with it.
 */
export class LocalModel implements EmbeddingSource {
  // Alone, a text needs no padding, has the same vector every time, and keeps a query waiting for milliseconds.
  readonly batchSize = 1;
  private worker?: { child: ChildProcess; waiting: PromiseWithResolvers<Float32Array>[] };

  constructor(private readonly settings: EmbeddingSettings) {
    try {
      import.meta.resolve(RUNTIME);
    } catch {
      throw new Error(
        `REACH_EMBEDDING_MODEL needs the optional package ${RUNTIME}. Run "npm install ${RUNTIME}" where Agent-Reach ` +
          'is installed, or set REACH_EMBEDDING_URL to use a server.',
      );
    }
  }

  embed(texts: string[]): Promise<Float32Array[]> {
    const { child, waiting } = (this.worker ??= this.start());
    return Promise.all(
      texts.map((text) => {
        const answer = Promise.withResolvers<Float32Array>();
        waiting.push(answer);
        child.send(text);
        return answer.promise;
      }),
    );
  }

  async close(): Promise<void> {
    const child = this.worker?.child;
    if (child?.kill('SIGKILL')) await once(child, 'exit');
  }

  private start() {
    const child = fork(new URL('embedding-worker.js', import.meta.url), [JSON.stringify(this.settings)], {
      serialization: 'advanced',
      execArgv: [],
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    });
    const waiting: PromiseWithResolvers<Float32Array>[] = [];
    // The next text starts another.
    const fail = (error: Error) => {
      if (this.worker?.child === child) this.worker = undefined;
      child.kill('SIGKILL');
      for (const { reject } of waiting.splice(0)) reject(error);
    };
    child.on('message', (answer: WorkerAnswer) =>
      'error' in answer ? fail(new Error(answer.error)) : waiting.shift()?.resolve(answer.vector),
    );
    child.on('error', fail).on('exit', (code, signal) => fail(new Error(`its process ended (${signal ?? code})`)));
    return { child, waiting };
  }
}
