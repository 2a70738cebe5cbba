import type { Feature } from '@reach/service';
import { Admission } from './admission.ts';
import { Decider } from './decider.ts';
import { ModelChooser } from './model-chooser.ts';

export const asks: Feature = { providers: [Admission, Decider, ModelChooser] };
