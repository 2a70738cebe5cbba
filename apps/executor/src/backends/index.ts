import type { Feature } from '@reach/service';
import { Admission } from './admission.ts';
import { BackendCaller } from './backend-caller.ts';
import { Backends } from './backends.ts';
import { HealthProbes } from './health-probes.ts';

export const backends: Feature = { providers: [Admission, BackendCaller, Backends, HealthProbes] };
