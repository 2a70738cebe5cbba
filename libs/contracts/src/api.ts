export * from './api/http.ts';
export * from './api/model-view.ts';
export * from './api/tool-calls.ts';
export * from './api/wrapped-call.ts';
