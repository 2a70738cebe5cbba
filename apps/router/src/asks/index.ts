import type { Feature } from '@reach/service';
import { Decider } from './decider.ts';
import { ModelChooser } from './model-chooser.ts';

export const asks: Feature = { providers: [Decider, ModelChooser] };
