export type Unwritten = never;
