import type { ConsoleSession, Me } from '@reach/contracts';
import { createContext, use } from 'react';

export type Viewer = Me & Pick<ConsoleSession, 'trace_url'>;

export const ViewerContext = createContext<Viewer | undefined>(undefined);

export const useViewer = (): Viewer => use(ViewerContext) as Viewer;
