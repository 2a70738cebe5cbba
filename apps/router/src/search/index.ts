import type { Feature } from '@reach/service';
import { ToolFinder } from './tool-finder.ts';

export const search: Feature = { providers: [ToolFinder] };
