export * from './define-tool.ts';
export * from './manifest.ts';
export * from './serve.ts';
