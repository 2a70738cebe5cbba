export * from './backend-news.ts';
export * from './request-states.store.ts';
